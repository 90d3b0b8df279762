import { ArrowDown, ArrowUp } from 'lucide-react'
import { Button } from '../parts/Button'
import { counted } from '../parts/numbers'
import { loadOlder, useFeed } from '../state/feed'
import { goLive } from '../state/selection'
import { isFiltered, NO_FILTER, show, useView } from '../state/view'

export function NoRows() {
  const isEmpty = useFeed(({ loading, total }) => !loading && !total)
  const filtered = useView(isFiltered)
  if (!isEmpty) return null
  return (
    <div className="no-rows">
      <p>{filtered ? 'No row matches these filters.' : 'This session has no rows yet.'}</p>
      {filtered && <Button onClick={() => show(NO_FILTER)}>Show all rows</Button>}
    </div>
  )
}

export function ToOlder() {
  const { older, sparse } = useFeed()
  if (!older || !sparse) return null
  return (
    <Button className="to-older" icon={ArrowUp} onClick={loadOlder}>
      {counted(older, 'older row')}
    </Button>
  )
}

export function ToNewest({ below }: { below: number }) {
  const { following, waiting } = useFeed()
  const unseen = waiting + (following ? 0 : below)
  if (unseen <= 0) return null
  return (
    <Button className="to-newest" icon={ArrowDown} shortcut="End" onClick={goLive}>
      {counted(unseen, 'newer row')}
    </Button>
  )
}
