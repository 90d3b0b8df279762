import { X } from 'lucide-react'
import { Button } from '../parts/Button'

const KEYS = [
  [['↑', '↓', 'K', 'J'], 'Select the row above or below'],
  [['PgUp', 'PgDn'], 'Select a row further on'],
  [['←', '→'], 'Go to its cause, or its first effect'],
  [['E', 'Shift+E'], 'Next or previous error'],
  [['Home', 'End'], 'The first row; follow the newest'],
  [['C'], 'Copy the row for an agent'],
  [['Esc'], 'Close the row'],
  [['/'], 'Search'],
  [['F'], 'Fold repeats, or list every row'],
  [['P'], 'Pause or resume'],
  [['1', '2', '3'], 'Lanes, list, replay'],
  [['Space'], 'Play or stop the replay'],
  [['B'], 'Show or hide the sidebar'],
] as const

export function openHelp(): void {
  document.querySelector('dialog')?.showModal()
}

export function Help() {
  return (
    <dialog className="help" aria-label="Keyboard shortcuts" closedby="any">
      <form method="dialog">
        <h2>Keyboard shortcuts</h2>
        <Button type="submit" icon={X} label="Close" />
      </form>
      <dl>
        {KEYS.map(([keys, text]) => (
          <div key={text}>
            <dt>{text}</dt>
            <dd>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </dialog>
  )
}
