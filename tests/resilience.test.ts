// Kills, a full disk, damage, a slow reader and a flood: nothing is lost in silence, and the app goes on.

import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { App, CANNOT_START_DAEMON } from './support/app'
import { electron, hosts, startApp } from './support/hosts'
import { built } from './support/paths'
import { Project } from './support/project'
import { Sender } from './support/sender'
import { until } from './support/wait'

const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1)

async function rowsOfAllSessions(project, ...filters) {
  const { sessions } = await project.data('history', '-n', 1000)
  const rows = []
  for (const { sessionId } of sessions)
    rows.push(...(await project.rows('--session-id', sessionId, ...filters)))
  return rows.sort((a, b) => a.seq - b.seq)
}

describe.each(hosts)('$name', (host) => {
  test('20 windows, reloads, resets and 100 kills: each record is stored exactly once', {
    timeout: 900_000,
  }, async () => {
    const { project, app } = await startApp(host, { env: CANNOT_START_DAEMON })
    const windows = ['main', 'settings', ...upTo(18).map((number) => `w${number}`)]
    const count = (window) =>
      app.run(window, () => {
        const next = () => {
          sessionStorage.count = Number(sessionStorage.count ?? 0) + 1
          console.log('n', Number(sessionStorage.count))
        }
        self.counting = setInterval(next, 200)
        next()
      })
    for (const window of windows.slice(2)) await app.open(window)
    for (const window of windows) await count(window)

    for (const round of upTo(100)) {
      await project.data('start')
      const window = windows[(round * 7) % windows.length]
      // In some rounds the kill finds the backlog on its way, and in others all caught up.
      if (round % 3 === 0) await app.connected(window)
      const meanwhile = async () => {
        if (round % 10 === 0) await app.run(window, () => __harness_fe_client__.resetSession())
        if (round % 4 === 1) await app.reload(window).then(() => count(window))
      }
      await Promise.all([project.killDaemon(), meanwhile()])
    }

    const totals = {}
    for (const window of windows)
      totals[window] = await app.run(
        window,
        () => clearInterval(self.counting) ?? Number(sessionStorage.count),
      )
    await project.data('start')
    for (const window of windows) await app.connected(window)
    const rows = await rowsOfAllSessions(project, '--type', 'console,gap,crash')
    expect(rows.filter((row) => row.t !== 'console')).toEqual([])
    for (const window of windows) {
      const stored = rows
        .filter((row) => row.window === window && row.d.args[0] === 'n')
        .map((row) => row.d.args[1])
      expect(stored, window).toEqual(upTo(totals[window]))
    }
    expect((await project.data('history', '-n', 1000)).sessions).toHaveLength(11)
  })

  test('a window that floods loses its own oldest rows, counted in a gap, and the others none', {
    timeout: 300_000,
  }, async () => {
    const { project, app } = await startApp(host, { env: CANNOT_START_DAEMON })
    await app.run('settings', () => console.log('quiet before'))
    for (const _ of upTo(20))
      await app.run('main', () => {
        for (let line = 0; line < 250; line++) console.log('flood', 'x'.repeat(16_000))
      })
    await app.run('settings', () => console.log('quiet after'))
    await app.run('main', () => console.log('the last'))
    await project.data('start')
    await until(
      'all is stored',
      async () => (await project.data('search', 'the last')).events.length,
      200_000,
    )

    expect(await project.logs('--window', 'settings')).toEqual([
      'first script 1',
      'quiet before',
      'quiet after',
    ])
    const gaps = await project.rows('--type', 'gap')
    expect(new Set(gaps.map((gap) => gap.window))).toEqual(new Set(['main']))
    const dropped = gaps.reduce((sum, gap) => sum + gap.d.dropped, 0)
    const missing = 5000 - (await project.data('search', 'flood', '-n', 0)).omitted
    expect(missing).toBeGreaterThan(0)
    // The few rows of the page's start went first.
    expect(dropped - missing).toSatisfy((others) => others >= 0 && others < 15)
  })
})

test('a reader that takes nothing holds nobody up, and later gets every row', async () => {
  const project = new Project()
  const sender = await Sender.join(project, 'main')
  await sender.log(1, String)
  const reader = project.launch(built('crosspane'), ['tail', '--follow'])
  await until('it follows', () => reader.stdout)
  reader.child.stdout.pause()
  await sender.log(30_000, String)
  expect((await project.data('tail', '-n', 1)).events[0].d.text).toBe('30001')
  expect(reader.stdout).not.toContain('"30001"')

  reader.child.stdout.resume()
  await until(
    'it has caught up',
    () => reader.stdout.includes('"30001"') && reader.stdout.endsWith('\n'),
    60_000,
  )
  expect(
    reader.stdout
      .trim()
      .split('\n')
      .map((line) => Number(JSON.parse(line).d.text)),
  ).toEqual(upTo(30_001))
})

function onSmallDisk(skip) {
  const project = new Project()
  const disk = join(project.folder, 'disk')
  mkdirSync(disk)
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=16m', 'tmpfs', disk]).status !== 0) {
    console.warn('SKIPPED: the full disk is not tested, since a small file system cannot be mounted here')
    skip()
  }
  project.stateDir = project.env.CROSSPANE_DIR = join(disk, 'state')
  project.cleanups.push(() => project.run('stop').then(() => execFileSync('umount', ['--lazy', disk])))
  return { project, disk }
}

test.for([
  { state: 'a new timeline', isUsed: false, room: 0 },
  { state: 'an old timeline', isUsed: true, room: 0 },
  { state: 'room for the log alone', isUsed: true, room: 8192 },
])(
  'start names a full disk, with $state, and works once there is room',
  async ({ isUsed, room }, { skip }) => {
    const { project, disk } = onSmallDisk(skip)
    if (isUsed) for (const command of ['start', 'stop']) await project.data(command)
    const filler = join(disk, 'filler')
    expect(() => writeFileSync(filler, Buffer.alloc(17 << 20))).toThrow('ENOSPC')
    truncateSync(filler, statSync(filler).size - room)
    for (const command of ['start', 'tail'])
      expect((await project.run(command)).error.message).toContain(`the disk is full: ${project.stateDir}`)
    rmSync(filler)
    await project.data('start')
  },
)

test('on a full disk readers are told, nothing is deleted, and the rows arrive once there is room', async ({
  skip,
}) => {
  const { project, disk } = onSmallDisk(skip)
  const app = await App.start(project, electron)
  await app.run('main', () => console.log('before'))
  await project.row((row) => row.d.text === 'before')

  expect(() => writeFileSync(join(disk, 'filler'), Buffer.alloc(16 << 20))).toThrow('ENOSPC')
  await app.run('main', () => {
    for (let number = 1; number <= 2000; number++) console.log('during', number)
  })
  await expect
    .poll(async () => (await project.data('tail')).storeError)
    .toMatch(/timeline.sqlite: .*(disk is full|I\/O error)/)
  expect(await project.logs()).toContain('before')
  expect(await app.run('settings', () => 1 + 1)).toBe(2)

  rmSync(join(disk, 'filler'))
  const during = async () => (await project.logs()).filter((text) => text.startsWith('during'))
  await expect.poll(during, { timeout: 60_000 }).toEqual(upTo(2000).map((number) => `during ${number}`))
  expect((await project.data('tail')).storeError).toBeUndefined()
})

test('damage inside the timeline is named with its remedy; the rest stays readable and the app goes on', async () => {
  const project = new Project()
  const sender = await Sender.join(project, 'main', 'old')
  await sender.log(5000, (number) => `row ${number} ${'x'.repeat(100)}`)
  await project.data('stop')
  const file = join(project.stateDir, 'timeline.sqlite')
  const bytes = readFileSync(file)
  const page = bytes.indexOf('row 2500 ') & ~4095
  writeFileSync(file, bytes.fill(0xff, page, page + 4096))

  const app = await App.start(project, electron)
  await app.run('main', () => console.log('new'))
  await project.row((row) => row.d.text === 'new')
  const { error } = await project.run('tail', '--session-id', 'old', '-n', 5000)
  expect(error.message).toMatch(/timeline.sqlite: .*malformed. Nothing was deleted; .*move the file away/)
  expect((await project.data('tail', '--session-id', 'old', '--all', '-n', 1000)).events).toHaveLength(1000)
  expect(
    readFileSync(file)
      .subarray(page, page + 4096)
      .every((byte) => byte === 0xff),
  ).toBe(true)
})

test('a timeline of a newer format is refused with a message, and left as it is', async () => {
  const project = new Project()
  await project.data('start')
  await project.data('stop')
  const file = join(project.stateDir, 'timeline.sqlite')
  const USER_VERSION = 60
  const bytes = readFileSync(file)
  bytes.writeUInt32BE(99, USER_VERSION)
  writeFileSync(file, bytes)
  expect((await project.run('tail')).error.message).toMatch(
    /has format 99, and this Crosspane reads up to \d+; upgrade/,
  )
  expect(readFileSync(file).equals(bytes)).toBe(true)
})
