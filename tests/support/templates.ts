// The stock templates, made by their own generators, with the tools of tests/fixtures/templates installed.

import { mkdirSync, readdirSync, symlinkSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { ELECTRON } from './hosts'
import { onMachineWith, succeed, TOOLS } from './init'
import { installInto } from './install'
import { Project } from './project'
import { freePort } from './site'

const FORGE_PACKAGES = ['cli', 'plugin-fuses'].map((name) => `@electron-forge/${name}`)

export function emptyProject(...programs) {
  const project = onMachineWith(new Project({ files: {} }), 'node', 'npm', 'sh', ...programs)
  Object.assign(project.env, {
    ELECTRON_OVERRIDE_DIST_PATH: dirname(ELECTRON),
    ELECTRON_EXEC_PATH: ELECTRON,
    // Chromium refuses to start its sandbox as root.
    ...(process.getuid() === 0 && { ELECTRON_DISABLE_SANDBOX: '1' }),
    npm_config_update_notifier: 'false',
  })
  return project
}

/** Stands for `npm install`, with Crosspane among the packages. */
export function installTools(project) {
  installInto(project.cwd)
  for (const name of readdirSync(TOOLS))
    symlinkSync(join(TOOLS, name), join(project.cwd, 'node_modules', name))
  return project
}

/** What `electron-forge init` does, short of its install. */
export async function forge(name) {
  const project = emptyProject()
  const template = createRequire(`${TOOLS}/`)(`@electron-forge/template-${name}`).default
  for (const { task } of await template.initializeTemplate(project.cwd, {})) await task()
  const names = template.devDependencies.map((wanted) => wanted.replace(/(?!^)@.*/, ''))
  const manifest = {
    ...JSON.parse(project.read('package.json')),
    dependencies: { 'electron-squirrel-startup': '*' },
    devDependencies: Object.fromEntries([...names, ...FORGE_PACKAGES, 'electron'].map((name) => [name, '*'])),
  }
  project.write('package.json', JSON.stringify(manifest, null, 2))

  const config = readdirSync(project.cwd).find((file) => file.startsWith('forge.config.'))
  const ports = `port: ${await freePort()}, loggerPort: ${await freePort()}, devServer: { host: 'localhost' },`
  project.write(
    config,
    project
      .read(config)
      .replace('asar: true,', `$& electronZipDir: '${await electronZip(project)}',`)
      .replace(/^ +mainConfig/m, `${ports} $&`),
  )
  return installTools(project)
}

/** Stands for Electron's download. Packaging only renames the program, and sets the fuses after this mark. */
async function electronZip(project) {
  const folder = join(project.folder, 'electron')
  project.write('../electron/electron', `dL7pKGdnNz796PbbjQWNKmHXBZaB9tsX\x01\x08${'0'.repeat(8)}`)
  mkdirSync(join(folder, 'resources'))
  const { version } = createRequire(`${TOOLS}/`)('electron/package.json')
  const zip = join(folder, `electron-v${version}-linux-${process.arch}.zip`)
  await succeed({ cwd: folder }, 'python3', '-m', 'zipfile', '-c', zip, 'electron', 'resources')
  return folder
}

export async function electronVite(template) {
  const project = emptyProject()
  const generator = join(TOOLS, '.bin/create-electron')
  await succeed({ ...project, cwd: project.folder }, generator, 'app', '--template', template, '--skip')
  return installTools(project)
}

export async function tauri(template, manager) {
  const project = emptyProject('cargo', 'rustc', 'rustfmt')
  // The package `create-tauri-app` only calls this, its build for one system.
  const generator = join(TOOLS, 'create-tauri-app-linux-x64-gnu')
  const script = 'require(process.argv[1]).run(process.argv.slice(2))'
  const words = ['app', '--yes', '--template', template, '--manager', manager]
  await succeed({ ...project, cwd: project.folder }, 'node', '-e', script, generator, ...words)
  return project
}
