import { memo } from 'react'
import { laneColour } from '../parts/lanes'
import { Kind, LaneName, RowText } from '../parts/RowParts'
import type { Listed } from '../parts/repeats'
import { laneOf } from '../parts/rows'
import { clock } from '../parts/time'
import type { LaneLayout } from './geometry'

export function LaneHeader({ layout }: { layout: LaneLayout }) {
  return (
    <>
      <span>Time</span>
      {[...layout.xs].map(([lane, left]) => (
        <h3 key={lane} className="lane-title" title={lane} style={{ left, maxWidth: layout.step - 8 }}>
          <LaneName lane={lane} />
        </h3>
      ))}
    </>
  )
}

export function Lifelines({ layout }: { layout: LaneLayout }) {
  return [...layout.xs].map(([lane, left]) => (
    <i key={lane} className="lifeline" style={{ ...laneColour(lane), left }} />
  ))
}

export const LaneCells = memo(({ row, left }: { row: Listed; left?: number }) => {
  const lane = laneOf(row)
  return (
    <>
      <time>{clock(row.ts)}</time>
      <span className="event" style={{ ...laneColour(lane), left }}>
        <i className="node" role="img" aria-label={lane} />
        <span className="label">
          <Kind row={row} />
          <RowText row={row} />
          <bdi className="source">{row.line?.source}</bdi>
        </span>
      </span>
    </>
  )
})
