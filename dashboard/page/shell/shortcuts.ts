import { daemon } from '../data/source'
import { copyForAgent } from '../inspector/forAgent'
import { togglePlaying } from '../replay/clock'
import { togglePause } from '../state/feed'
import { report } from '../state/notices'
import {
  deselect,
  goLive,
  select,
  selectError,
  selectNeighbour,
  selectOldest,
  useSelection,
} from '../state/selection'
import { show, toggleFolding, useView } from '../state/view'
import { openHelp } from './Help'
import { toggleSidebar } from './preferences'

const PAGE_ROWS = 20

const selectIfAny = (seq?: number) => seq !== undefined && select(seq)
const focus = (selector: string) =>
  document.querySelector<HTMLElement>(selector)?.focus({ preventScroll: true })

const ACTIONS: Record<string, () => unknown> = {
  ArrowUp: () => selectNeighbour(-1),
  ArrowDown: () => selectNeighbour(1),
  k: () => selectNeighbour(-1),
  j: () => selectNeighbour(1),
  PageUp: () => selectNeighbour(-PAGE_ROWS),
  PageDown: () => selectNeighbour(PAGE_ROWS),
  ArrowLeft: () => selectIfAny(useSelection.getState().row?.cause),
  ArrowRight: () => selectIfAny(useSelection.getState().links?.effects.tree[1]?.seq),
  e: () => selectError('next').catch(report),
  E: () => selectError('previous').catch(report),
  Home: () => selectOldest().catch(report),
  End: goLive,
  c: copyForAgent,
  Escape: deselect,
  '/': () => focus('#search'),
  f: toggleFolding,
  p: () => daemon && togglePause(),
  1: () => show({ view: 'lanes' }),
  2: () => show({ view: 'list' }),
  3: () => show({ view: 'replay' }),
  ' ': () => useView.getState().view === 'replay' && togglePlaying(),
  b: toggleSidebar,
  '?': openHelp,
}

export function listenForShortcuts(): void {
  addEventListener('keydown', (event) => {
    const { key, target } = event
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return
    const isIn = (selector: string) => target instanceof Element && target.closest(selector)
    if (isIn('#search') && (key === 'Enter' || key === 'ArrowDown' || key === 'Escape')) {
      event.preventDefault()
      return focus('[role=listbox]')
    }
    if (isIn('#search, select, dialog') || (key === ' ' && isIn('button, summary, input'))) return
    const action = ACTIONS[key]
    if (!action) return
    event.preventDefault()
    action()
  })
}
