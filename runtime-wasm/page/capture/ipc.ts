// The rows of IPC, whichever host carries it.

import type { Cause } from '../cause/context'
import { now } from '../natives'
import { type Note, type Payload, record } from '../probe/record'
import { nextId } from './network/request'

export class Call {
  readonly request: Cause
  private readonly began = now()
  private readonly shared: Payload

  /** The note goes to the host ahead of the call itself, and with it all that was recorded. */
  constructor(channel: string, details: Payload, note?: Note) {
    this.shared = { id: nextId(), channel }
    this.request = record('ipc', { phase: 'req', ...this.shared, ...details }, { note })
  }

  /** `outcome` has a `result` or an `error`. */
  end(outcome: Payload, note?: Note): Cause {
    const durationMs = Math.round((now() - this.began) * 10) / 10
    return record(
      'ipc',
      { phase: 'res', ...this.shared, ...outcome, durationMs },
      { cause: this.request, note },
    )
  }
}
