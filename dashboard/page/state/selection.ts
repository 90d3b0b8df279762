// The selected row, whole, with what led to it and what it led to.

import { create } from 'zustand'
import type { Chain, Row, Tree } from '../api'
import { source } from '../data/source'
import { clamp } from '../parts/numbers'
import { pause } from '../parts/time'
import { currentQuery, followNewest, reveal, useFeed, useSight } from './feed'
import { report, toast } from './notices'
import { useOverview } from './overview'
import { show, useView } from './view'

const SHOWN_EFFECTS = 40
/** A held arrow key passes rows that nobody wants to read. */
const SETTLE_MS = 40

interface Selection {
  row?: Row
  links?: { chain: Chain; effects: Tree }
  /** The rows of `links`. */
  related: ReadonlySet<number>
}

const NOTHING: Selection = { row: undefined, links: undefined, related: new Set() }

export const useSelection = create(() => NOTHING)

/** A selection holds the page to its session, so that a restart of the app does not take it away. */
export function select(row: number): void {
  show({ row, at: undefined, session: useOverview.getState().session?.sessionId })
}

export function deselect(): void {
  const { from, at } = useView.getState()
  const staysPut = from !== undefined || at !== undefined || !useOverview.getState().session?.current
  show({ row: undefined, ...(!staysPut && { session: undefined }) })
  const feed = useFeed.getState()
  const isAtEnd = !feed.newer && useSight.getState().seq === feed.rows.at(-1)?.seq
  useFeed.setState({ target: undefined, following: feed.following || isAtEnd })
}

export function selectNeighbour(steps: number): void {
  const { rows } = useFeed.getState()
  const index = rows.findIndex(({ seq }) => seq === useView.getState().row)
  const seq = index < 0 ? useSight.getState().seq : rows[clamp(index + steps, 0, rows.length - 1)]?.seq
  if (seq !== undefined) select(seq)
}

export async function selectOldest(): Promise<void> {
  const [row] = (await source.rows({ ...currentQuery(), after: 0 }, 1)).events
  if (!row) return
  if (row.seq === useView.getState().row) void reveal(row.seq)
  select(row.seq)
}

export function goLive(): void {
  show({ at: undefined, from: undefined, to: undefined })
  deselect()
  followNewest()
}

/** With nothing selected, either way leads to the latest. */
export async function selectError(direction: 'next' | 'previous'): Promise<void> {
  const seq = useView.getState().row
  const side = direction === 'next' ? { after: seq } : { before: seq }
  const [row] = (await source.rows({ ...currentQuery(), level: 'error', ...side }, 1)).events
  if (row) select(row.seq)
  else toast(seq === undefined ? 'No errors' : `No ${direction} error`)
}

let reading = new AbortController()

async function read(seq: number, signal: AbortSignal): Promise<void> {
  await pause(SETTLE_MS)
  const [row, chain, effects] = await Promise.all([
    source.row(seq, signal),
    source.chain(seq, signal),
    source.effects(seq, SHOWN_EFFECTS, signal),
  ])
  signal.throwIfAborted()
  const related = new Set([...chain.chain, ...effects.tree].map((link) => link.seq))
  useSelection.setState({ row, links: { chain, effects }, related })
}

export function keepSelection(): void {
  const update = () => {
    const seq = useView.getState().row
    reading.abort()
    reading = new AbortController()
    if (seq !== useSelection.getState().row?.seq)
      useSelection.setState({ ...NOTHING, row: useFeed.getState().rows.find((row) => row.seq === seq) })
    if (seq !== undefined) read(seq, reading.signal).catch(report)
  }
  update()
  useView.subscribe((view, before) => view.row !== before.row && update())
  // Effects can still be arriving.
  useFeed.subscribe((feed, before) => {
    const { related, links } = useSelection.getState()
    if (!links || links.effects.truncated || feed.cursor === before.cursor) return
    if (feed.rows.some(({ seq, cause = -1 }) => seq > before.cursor && related.has(cause))) update()
  })
}
