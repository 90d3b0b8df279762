// Finds the task that a rejection came from, though others may have run before its report.
//
// The report is queued as that task ends, in the queue that also takes the `toggle` event of a
// `<details>`. So each activation toggles one, and a report belongs to the last whose event has come.

import { listen, methodOf } from '../natives'
import { type Activation, activationListeners } from './context'

const MAX_QUEUED = 64

interface Ticket {
  element: Element
  /** Missing if later ones got no ticket. */
  activation?: Activation
}

/** Missing where the order is not known. */
export let lastInQueue: Activation | undefined

export function followTaskOrder(): void {
  // WebKit has a queue of its own for reports.
  if (navigator.vendor !== 'Google Inc.') return
  const create = methodOf(Document.prototype.createElementNS)
  const toggle = methodOf(Element.prototype.toggleAttribute)
  const idle: Ticket[] = []
  let made = 0
  let newest: Ticket | undefined

  const make = () => {
    made++
    const ticket: Ticket = { element: create(document, 'http://www.w3.org/1999/xhtml', 'details') }
    listen(ticket.element, 'toggle', () => {
      lastInQueue = ticket.activation
      idle.push(ticket)
    })
    return ticket
  }
  activationListeners.push((activation) => {
    const ticket = idle.pop() ?? (made < MAX_QUEUED ? make() : undefined)
    if (ticket) toggle(ticket.element, 'open')
    newest = ticket ?? newest
    if (newest) newest.activation = ticket && activation
  })
}
