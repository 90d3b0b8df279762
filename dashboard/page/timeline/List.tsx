import { memo } from 'react'
import { Kind, LaneName, RowText } from '../parts/RowParts'
import type { Listed } from '../parts/repeats'
import { laneOf } from '../parts/rows'
import { clock } from '../parts/time'

export function ListHeader() {
  return ['Time', 'Row', 'Window', 'Type', 'Message', 'Source'].map((name) => <span key={name}>{name}</span>)
}

export const ListCells = memo(({ row }: { row: Listed }) => {
  return (
    <>
      <time>{clock(row.ts)}</time>
      <span className="seq">{row.seq}</span>
      <LaneName lane={laneOf(row)} />
      <Kind row={row} />
      <span className="message">
        <RowText row={row} />
      </span>
      <bdi className="source">{row.line?.source}</bdi>
    </>
  )
})
