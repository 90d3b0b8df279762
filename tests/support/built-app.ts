// Electron apps that a test builds for itself, and what it asks of their rows.

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { runElectron } from './hosts'
import { root } from './paths'
import { until } from './wait'

export const PLUGIN = join(root, 'runtime-wasm/dist/npm/electron.cjs')

/** Starts the app, and waits until so many windows have logged `ready`. */
export async function runUntilReady(project, main, windows = 1) {
  const app = runElectron(project, [join(project.cwd, main)])
  const ready = async () => (await project.logs()).filter((text) => text === 'ready').length >= windows
  await until('the app has its daemon', () => existsSync(join(project.stateDir, 'endpoint.json')), 60_000)
  await until('the windows are ready', ready, 60_000)
  return app
}

/** Clicks, and gives the action's effects with ways to read the rows since. */
export async function click(project, id, window = 'main') {
  const { effects } = await project.data('click', '--css', `#${id}`, '--window', window, '--settle', 20_000)
  const row = (matches) => project.row(matches, '--after', effects.after)
  return {
    effects,
    row,
    rows: (types) => project.rows('--after', effects.after, '--type', types),
    /** The chain of the first row with this text, as `place type channel`; `?` marks an inferred link. */
    async chainOf(text) {
      const { seq } = await row(({ d }) => (d.text ?? d.message)?.includes(text))
      await project.rows('--after', seq)
      const { chain } = await project.data('why', seq)
      return chain.map(({ window, t, d, inferred }) =>
        [inferred && '?', window ?? 'host', t, d.channel].filter(Boolean).join(' '),
      )
    },
  }
}
