// `init` and `doctor` in Tauri apps. Crates of a few lines stand for Tauri and the plugin, so that each
// edit is compiled and run in a second. templates.test.ts and install.test.ts have the real ones.

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { expectFinished, findings, onMachineWith, succeed } from './support/init'
import { Project } from './support/project'

const TAURI = `
  pub struct Wry;
  pub struct Builder<R = Wry>(Vec<&'static str>, std::marker::PhantomData<R>);
  impl Default for Builder { fn default() -> Self { Self::new() } }
  impl<R> Builder<R> {
    pub fn new() -> Self { Self(Vec::new(), std::marker::PhantomData) }
    pub fn plugin(mut self, name: &'static str) -> Self { self.0.push(name); self }
    pub fn run(self) { print!("{}", self.0.join(" ")) }
  }`
const manifest = (name, version, rest = '') =>
  `[package]\nname = "${name}"\nversion = "${version}"\nedition = "2021"\n${rest}`
const published = (name, version, code = '') => ({
  [`../registry/${name}-${version}/Cargo.toml`]: manifest(name, version),
  [`../registry/${name}-${version}/src/lib.rs`]: code,
  [`../registry/${name}-${version}/.cargo-checksum.json`]: '{"files":{}}',
})
const MANIFEST = manifest('shop', '1.0.0', '\n[dependencies]\ntauri = "2"\nclock = "1"\n')
const CHAIN = 'fn main() {\n    tauri::Builder::default().plugin("own").run();\n}\n'
const CONDITION = '#[cfg(feature = "crosspane")]'
const PLUGIN = '.plugin(tauri_plugin_crosspane::init());'

function tauriApp(files, pluginNeeds = '') {
  const project = new Project({
    files: {
      '../.cargo/config.toml':
        '[source.crates-io]\nreplace-with = "own"\n[source.own]\ndirectory = "registry"\n',
      ...Object.assign(
        {},
        ...['2.7.1', '2.8.5', '2.13.1'].map((version) => published('tauri', version, TAURI)),
      ),
      ...published('clock', '1.0.0'),
      ...published('clock', '1.4.0'),
      ...published('tauri-plugin-log', '2.3.0'),
      '../checkout/host-plugin/tauri/Cargo.toml': manifest(
        'tauri-plugin-crosspane',
        '0.1.0',
        `[dependencies]\ntauri = "2"\n${pluginNeeds}`,
      ),
      '../checkout/host-plugin/tauri/src/lib.rs': 'pub fn init() -> &\'static str { "crosspane" }',
      'src-tauri/tauri.conf.json': '{}',
      'src-tauri/Cargo.toml': MANIFEST,
      'src-tauri/src/main.rs': CHAIN,
      ...files,
    },
  })
  Object.assign(project.env, { CARGO_TARGET_DIR: join(project.folder, 'target'), RUSTFLAGS: '-Dwarnings' })
  return onMachineWith(project, 'cargo', 'rustc', 'cc', 'ld')
}

const init = (project, ...args) =>
  project.run('init', '--yes', '--from', join(project.folder, 'checkout'), ...args)
const cargo = (project, verb, ...args) =>
  succeed(project, 'cargo', verb, '--quiet', '--manifest-path', 'src-tauri/Cargo.toml', ...args)

/** By editing the file, as `cargo update --precise` does nothing for crates in a folder. */
async function lock(project, versions, file = 'src-tauri/Cargo.lock') {
  await cargo(project, 'generate-lockfile')
  for (const [name, version] of Object.entries(versions))
    project.write(
      file,
      project.read(file).replace(new RegExp(`(?<=name = "${name}"\nversion = ")[^"]+`), version),
    )
}

test.for([
  [
    'a chain',
    CHAIN,
    `fn main() {\n    let builder = tauri::Builder::default();\n    ${CONDITION}\n    let builder = builder${PLUGIN}\n    builder.plugin("own").run();\n}\n`,
  ],
  [
    'a chain that uses another `builder`',
    'fn main() {\n  let builder = "own";\n  #[allow(unused_mut)]\n  let mut app = tauri::Builder::default()\n    .plugin(builder);\n  app.run()\n}',
    `fn main() {\n  let builder = "own";\n  let tauri_builder = tauri::Builder::default();\n  ${CONDITION}\n  let tauri_builder = tauri_builder${PLUGIN}\n  #[allow(unused_mut)]\n  let mut app = tauri_builder\n    .plugin(builder);\n  app.run()\n}`,
  ],
  [
    'a variable, with a BOM, CRLF, tabs and accents',
    '\ufeff// Café ☕\r\nfn main() {\r\n\tlet app = tauri::Builder::<tauri::Wry>::new(); // é\r\n\tapp.plugin("own").run();\r\n}\r\n',
    `\ufeff// Café ☕\r\nfn main() {\r\n\tlet app = tauri::Builder::<tauri::Wry>::new(); // é\r\n\t${CONDITION}\r\n\tlet app = app${PLUGIN}\r\n\tapp.plugin("own").run();\r\n}\r\n`,
  ],
  [
    'a mutable variable of an imported type',
    'use tauri::{Builder, Wry};\nfn main() {\n    let mut b: Builder<Wry> = Builder::default();\n    b = b.plugin("own");\n    b.run();\n}\n',
    `use tauri::{Builder, Wry};\nfn main() {\n    let mut b: Builder<Wry> = Builder::default();\n    ${CONDITION}\n    {\n        b = b${PLUGIN}\n    }\n    b = b.plugin("own");\n    b.run();\n}\n`,
  ],
  [
    "an argument, beside a comment's and a test's builder",
    '/* tauri_plugin_crosspane::init() */\nfn own(b: tauri::Builder) { b.plugin("own").run() }\nfn main() {\n    own(tauri::Builder::default())\n}\n#[cfg(test)]\nmod tests { fn b() { tauri::Builder::default(); } }\n',
    expect.stringContaining(`${PLUGIN}\n    own(builder)\n}`),
  ],
])('the line is written into %s, and compiles with and without the feature', async ([, before, after]) => {
  const project = tauriApp({ 'src-tauri/src/main.rs': before })
  await init(project)
  expect(project.read('src-tauri/src/main.rs')).toEqual(after)
  await expectFinished(project)
  expect(await cargo(project, 'run', '--locked', '--features', 'crosspane')).toBe('crosspane own')
  expect(await cargo(project, 'run', '--locked')).toBe('own')
})

test.for([
  ['a chain', 'tauri::Builder::default()\n.SINGLE\n.plugin("own").run();'],
  ['a variable', 'let b = tauri::Builder::default().SINGLE;\nb.plugin("own").run();'],
  ['a second `let`', 'let b = tauri::Builder::default();\nlet b = b.SINGLE;\nb.plugin("own").run();'],
  [
    'a block for desktops',
    'let mut b = tauri::Builder::default();\n#[cfg(unix)]\n{\nb = b.SINGLE;\n}\nb.plugin("own").run();',
  ],
])('a single-instance plugin in %s stays the first', async ([, code]) => {
  const single = 'mod tauri_plugin_single_instance { pub fn init(_: fn()) -> &\'static str { "single" } }'
  const body = code.replace('SINGLE', 'plugin(tauri_plugin_single_instance::init(|| {}))')
  const project = tauriApp({ 'src-tauri/src/main.rs': `${single}\nfn main() {\n${body}\n}\n` })
  await init(project)
  expect(await cargo(project, 'run', '--locked', '--features', 'crosspane')).toBe('single crosspane own')
  expect(await cargo(project, 'run', '--locked')).toBe('single own')
})

test.for([
  [
    'two builders',
    'fn main() {\n#[cfg(unix)] let b = tauri::Builder::default();\n#[cfg(windows)] let b = tauri::Builder::new();\n}',
    /more than one builder.* at src-tauri\/src\/main.rs:2 or src-tauri\/src\/main.rs:3:/,
  ],
  ['a #[cfg]', 'fn main() {\n#[cfg(unix)]\ntauri::Builder::default().run();\n}', /#\[cfg\].*main.rs:3:/],
  ['a closure', 'fn main() { let make = || tauri::Builder::default(); }', /closure.*main.rs:1:/],
  ['a macro', 'fn main() { start!(tauri::Builder::default()); }', /outside a macro.* in src-tauri\/src:/],
  ['a syntax error', 'fn main() {\ntauri::Builder::default() let }', /main.rs has a syntax error in line 2/],
  ['Latin-1', Buffer.from(`// caf\xe9\n${CHAIN}`, 'latin1'), /not in UTF-8.*main.rs:3:/],
])('a file with %s is left as it is, and the place is named', async ([, code, message]) => {
  const project = tauriApp({ 'src-tauri/src/main.rs': code })
  const { line, next } = (await init(project)).data
  expect(project.read('src-tauri/src/main.rs')).toBe(code.toString())
  expect(next[0]).toMatch(message)
  expect(next[0]).toContain(line)
  expect(await findings(project)).toContain(line)
})

test('a line that no feature would turn on is not written', async () => {
  const dependency = 'tauri-plugin-crosspane = { path = "../../checkout/host-plugin/tauri", optional = true }'
  const project = tauriApp({ 'src-tauri/Cargo.toml': MANIFEST + dependency })
  expect((await init(project)).data.next[0]).toContain('Cargo.toml has the plugin, but no feature crosspane')
  expect(project.read('src-tauri/src/main.rs')).toBe(CHAIN)
})

test('the rest of a Cargo.toml is kept, and nothing is written if it cannot be read', async () => {
  const project = tauriApp({ 'src-tauri/Cargo.toml': '[package' })
  expect((await init(project)).error.message).toMatch(/Cargo.toml: .*line 1/)
  expect(existsSync(join(project.cwd, 'crosspane.toml'))).toBe(false)

  const saved = `\ufeff# Ours\n${MANIFEST}`.replaceAll('\n', '\r\n')
  project.write('src-tauri/Cargo.toml', saved)
  project.cwd = join(project.cwd, 'src-tauri')
  expect((await init(project)).data.start).toBe('cargo tauri dev --features crosspane')
  await expectFinished(project)
  expect(project.read('Cargo.toml')).toBe(
    `${saved}tauri-plugin-crosspane = { path = "${project.folder}/checkout/host-plugin/tauri", optional = true }\r\n\r\n[features]\r\ncrosspane = ["dep:tauri-plugin-crosspane"]\r\n`,
  )
})

test("a workspace's lock gains the plugin, and keeps its versions", async () => {
  const project = tauriApp(
    { 'Cargo.toml': '[workspace]\nresolver = "2"\nmembers = ["src-tauri"]' },
    'clock = "1"',
  )
  await lock(project, { tauri: '2.8.5', clock: '1.0.0' }, 'Cargo.lock')
  expect((await init(project)).data.moved).toEqual([])
  expect(
    [...project.read('Cargo.lock').matchAll(/name = "(.*)"\nversion = "(.*)"/g)].map(
      (m) => `${m[1]} ${m[2]}`,
    ),
  ).toEqual(['clock 1.0.0', 'shop 1.0.0', 'tauri 2.8.5', 'tauri-plugin-crosspane 0.1.0'])
  expect(existsSync(join(project.cwd, 'src-tauri/Cargo.lock'))).toBe(false)
})

test.for([
  [
    'a crate would move',
    'clock = "1.4"',
    '2.8.5',
    /would move .*Cargo.lock: clock 1.0.0 to 1.4.0 .*--allow-updates/,
  ],
  ['Cargo finds no way', 'clock = "9"', '2.8.5', /nothing was changed: .*failed to select a version/],
  [
    'Tauri is too old',
    '',
    '2.7.1',
    /Tauri 2.7.1, and the plugin needs 2.8.0 or later .*`cargo update tauri`/,
  ],
])('nothing is changed if %s', async ([, pluginNeeds, tauri, message]) => {
  const project = tauriApp({}, pluginNeeds)
  await lock(project, { tauri, clock: '1.0.0' })
  const files = () =>
    ['Cargo.toml', 'Cargo.lock', 'src/main.rs'].map((name) => project.read(`src-tauri/${name}`))
  const before = files()
  const { error } = await init(project)
  expect(`${error?.message} ${error?.suggestedNext}`).toMatch(message)
  expect(files()).toEqual(before)
  expect(existsSync(join(project.cwd, 'crosspane.toml'))).toBe(false)
})

test('an app without a lock that asks for an old Tauri is refused, and gets no lock', async () => {
  const project = tauriApp({ 'src-tauri/Cargo.toml': MANIFEST.replace('"2"', '"~2.7"') })
  expect((await init(project)).error?.message).toContain('the app is on Tauri 2.7.1')
  expect(existsSync(join(project.cwd, 'src-tauri/Cargo.lock'))).toBe(false)
})

test('--allow-updates lets crates move, and names them', async () => {
  const project = tauriApp({}, 'clock = "1.4"')
  await lock(project, { clock: '1.0.0' })
  expect((await init(project, '--allow-updates')).data.moved).toEqual(['clock 1.0.0 to 1.4.0'])
  await expectFinished(project)
})

test('doctor names the npm packages that stop `tauri build`, and a plugin that a release has', async () => {
  const project = tauriApp({
    'src-tauri/Cargo.toml': `${MANIFEST}tauri-plugin-log = "2"\n`,
    'pnpm-lock.yaml': '',
  })
  const install = (name, version) =>
    project.write(`node_modules/@tauri-apps/${name}/package.json`, JSON.stringify({ version }))
  await lock(project, { tauri: '2.8.5' })
  await init(project)
  install('api', '2.13.0')
  install('plugin-log', '2.4.0')
  expect((await findings(project)).match(/^problem.*/gm)).toEqual([
    'problem release: `tauri build` will stop: the crate tauri is 2.8.5, and @tauri-apps/api is 2.13.0 -> run `pnpm add @tauri-apps/api@~2.8.0`',
    expect.stringContaining('tauri-plugin-log is 2.3.0, and @tauri-apps/plugin-log is 2.4.0'),
  ])
  install('api', '2.8.0')
  install('plugin-log', '2.3.9')
  await expectFinished(project)

  const sound = project.read('src-tauri/Cargo.toml')
  for (const [text, cause] of [
    [`${sound}default = ["crosspane"]`, 'crosspane is a default feature'],
    [sound.replace(', optional = true', '').replace(/\[features.*/s, ''), 'the plugin is not optional'],
  ]) {
    project.write('src-tauri/Cargo.toml', text)
    expect(await findings(project)).toContain(`src-tauri/Cargo.toml puts Crosspane into a release: ${cause}`)
  }
})
