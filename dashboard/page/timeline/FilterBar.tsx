import { ChevronDown, ChevronUp, FoldVertical, Pause, Play, Search, X } from 'lucide-react'
import { useEffect, useState } from 'react'
import { daemon } from '../data/source'
import { Button } from '../parts/Button'
import { counted } from '../parts/numbers'
import { LEVELS } from '../parts/rows'
import { togglePause, useFeed } from '../state/feed'
import { report } from '../state/notices'
import { useOverview } from '../state/overview'
import { selectError } from '../state/selection'
import { isFiltered, NO_FILTER, show, toggleFolding, useView } from '../state/view'

const TYPING_MS = 200
const LEVEL_NAMES = {
  debug: 'Debug and worse',
  info: 'Info and worse',
  warn: 'Warnings and errors',
  error: 'Errors',
}

export function FilterBar() {
  const view = useView()
  const paused = useFeed((feed) => feed.paused)
  const { session, gaps } = useOverview()
  return (
    <div className="toolbar">
      <SearchField search={view.search} />
      <select
        aria-label="Level"
        value={view.level ?? ''}
        onChange={({ target }) => show({ level: LEVELS.find((level) => level === target.value) })}
      >
        <option value="">All levels</option>
        {LEVELS.map((level) => (
          <option key={level} value={level}>
            {LEVEL_NAMES[level]}
          </option>
        ))}
      </select>
      <Button icon={FoldVertical} shortcut="F" aria-pressed={!view.repeats} onClick={toggleFolding}>
        Fold repeats
      </Button>
      {isFiltered(view) && (
        <Button icon={X} className="quiet" onClick={() => show(NO_FILTER)}>
          Clear filters
        </Button>
      )}
      <span className="spacer" />
      {gaps > 0 && (
        <Button
          className="warning"
          title="Records were lost"
          onClick={() => show({ ...NO_FILTER, type: ['gap'] })}
        >
          {counted(gaps, 'gap')}
        </Button>
      )}
      {session && session.errors > 0 && (
        <span className="error-steps">
          {counted(session.errors, 'error')}
          <Button
            icon={ChevronUp}
            label="Previous error"
            shortcut="Shift+E"
            onClick={() => selectError('previous').catch(report)}
          />
          <Button
            icon={ChevronDown}
            label="Next error"
            shortcut="E"
            onClick={() => selectError('next').catch(report)}
          />
        </span>
      )}
      {daemon && (
        <Button
          icon={paused ? Play : Pause}
          className={paused ? 'warning' : ''}
          shortcut="P"
          onClick={togglePause}
        >
          {paused ? 'Resume' : 'Pause'}
        </Button>
      )}
    </div>
  )
}

function SearchField({ search }: { search: string }) {
  const [typed, setTyped] = useState(search)
  useEffect(() => setTyped(search), [search])
  useEffect(() => {
    if (typed === search) return
    const timer = setTimeout(() => show({ search: typed }), TYPING_MS)
    return () => clearTimeout(timer)
  }, [typed, search])
  return (
    <label className="search">
      <Search size={14} aria-hidden />
      <input
        id="search"
        type="search"
        aria-label="Search rows"
        placeholder="Search rows"
        autoComplete="off"
        spellCheck={false}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      {!typed && <kbd>/</kbd>}
    </label>
  )
}
