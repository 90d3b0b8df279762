import type { Row } from '../api'
import { laneColour } from './lanes'
import { counted } from './numbers'
import type { Listed } from './repeats'

const LONGEST_LINE = 300

export function LaneName({ lane }: { lane: string }) {
  return (
    <span className="lane-name" style={laneColour(lane)}>
      <bdi>{lane}</bdi>
    </span>
  )
}

export function Kind({ row }: { row: Row }) {
  return (
    <bdi className="kind" data-type={row.t} data-level={row.line?.level}>
      {row.t}
    </bdi>
  )
}

export function RowText({ row: { line, repeats } }: { row: Listed }) {
  return (
    <>
      {repeats && repeats.count > 1 && (
        <span
          className="repeats"
          title={`${counted(repeats.count, 'row')}, from ${repeats.first} to ${repeats.last}`}
        >
          ×{repeats.count.toLocaleString('en')}
        </span>
      )}
      <bdi className="row-text" data-level={repeats?.chatter ? 'debug' : line?.level}>
        {repeats?.chatter ? `chatter of ${repeats.chatter}` : line?.text.slice(0, LONGEST_LINE)}
      </bdi>
    </>
  )
}
