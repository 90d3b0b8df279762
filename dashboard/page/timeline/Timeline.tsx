// The scrolling rows. Only those in sight are in the document.

import { useEffect, useRef } from 'react'
import { type Listed, rowCount } from '../parts/repeats'
import { laneOf } from '../parts/rows'
import { useSize } from '../parts/useSize'
import { usePlayedRows } from '../replay/clock'
import { loadNewer, loadOlder, useFeed, useSight } from '../state/feed'
import { select, useSelection } from '../state/selection'
import { useView } from '../state/view'
import { Arrows } from './Arrows'
import { HEADER_HEIGHT, ROW_HEIGHT, useLaneLayout } from './geometry'
import { LaneCells, LaneHeader, Lifelines } from './Lanes'
import { ListCells, ListHeader } from './List'
import { NoRows, ToNewest, ToOlder } from './Notes'
import { SessionStrip } from './SessionStrip'
import { useScrolling } from './useScrolling'

const OVERSCAN = 16
/** This near to an end of the rows on hand, the next page is fetched. */
const LOOKAHEAD = 150
const QUIET_MS = 1000

export function Timeline() {
  const feed = useFeed()
  const { rows, older, total } = feed
  const { view, row: selected } = useView()
  const related = useSelection((selection) => selection.related)
  const played = usePlayedRows(rows)
  const scroller = useRef<HTMLDivElement>(null)
  const { width, height } = useSize(scroller)
  const [top, onScroll] = useScrolling(scroller, height)
  const layout = useLaneLayout(rows, width)

  const first = Math.floor(top / ROW_HEIGHT)
  const last = Math.min(first + Math.ceil((height - HEADER_HEIGHT) / ROW_HEIGHT), rows.length - 1)
  const [start, end] = [Math.max(first - OVERSCAN, 0), last + OVERSCAN]
  const hasLanes = view !== 'list'

  useEffect(() => {
    if (first < LOOKAHEAD && !feed.following && feed.older && !feed.sparse) void loadOlder()
    else if (last > feed.rows.length - LOOKAHEAD && feed.newer) void loadNewer()
  }, [first, last, feed])

  useEffect(() => useSight.setState({ seq: rows[last]?.seq }), [rows, last])

  const drawn = rows.slice(start, end + 1)
  const option = (row: Listed, index: number) => (
    // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the listbox has the focus and the keys
    <div
      key={row.repeats && row.seq !== selected ? `${row.repeats.key} ${row.repeats.first}` : row.seq}
      id={`row-${row.seq}`}
      className="row"
      role="option"
      aria-selected={row.seq === selected}
      aria-posinset={older + index + 1}
      aria-setsize={total}
      data-type={row.t}
      data-level={row.line?.level}
      data-related={related.has(row.seq) || undefined}
      data-after-quiet={row.ts - (rows[index - 1] ?? row).ts > QUIET_MS || undefined}
      data-unplayed={index >= played || undefined}
      style={{ top: index * ROW_HEIGHT, height: ROW_HEIGHT }}
      onClick={() => select(row.seq)}
    >
      {hasLanes ? <LaneCells row={row} left={layout.xs.get(laneOf(row))} /> : <ListCells row={row} />}
    </div>
  )

  return (
    <section className="timeline" aria-label="Timeline" aria-busy={feed.loading}>
      <div className="scroller" ref={scroller} onScroll={onScroll} tabIndex={-1}>
        <div
          className={hasLanes ? 'sheet lanes' : 'sheet list'}
          style={{ minWidth: hasLanes ? layout.width : 0 }}
        >
          <div className="columns" style={{ height: HEADER_HEIGHT }}>
            {hasLanes ? <LaneHeader layout={layout} /> : <ListHeader />}
          </div>
          {hasLanes && <Lifelines layout={layout} />}
          <div
            className="rows"
            role="listbox"
            tabIndex={0}
            aria-label="Rows"
            aria-activedescendant={drawn.some(({ seq }) => seq === selected) ? `row-${selected}` : undefined}
            style={{ height: rows.length * ROW_HEIGHT }}
          >
            {hasLanes && <Arrows rows={rows} start={start} end={end} layout={layout} related={related} />}
            {drawn.map((row, offset) => option(row, start + offset))}
          </div>
        </div>
      </div>
      <NoRows />
      {first === 0 && <ToOlder />}
      <ToNewest below={feed.newer + rowCount(rows.slice(last + 1))} />
      <SessionStrip first={rows[first]} last={rows[last]} />
    </section>
  )
}
