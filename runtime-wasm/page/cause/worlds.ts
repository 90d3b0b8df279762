// Joins the causes of two script worlds of one page, between which only plain data and functions pass.

import type { CauseRef, Waiting } from '../wire'
import { Cause, noteActivation, outside, ownCause } from './context'
import { causeOfReport } from './late'
import { waitingOutside, waitingWork } from './waiting'

type Shared = { ref(): CauseRef | undefined; hops: number; origin: number } | undefined

interface Guest {
  cause(): Shared
  waiting(): Waiting[]
}

interface Keeper {
  cause(): Shared
  causeOfReport(message: string): Shared
  woken(cause: Shared): void
}

const shared = (cause: Cause | undefined): Shared =>
  cause && { ref: () => cause.ref, hops: cause.hops, origin: cause.origin }
const adopted = (cause: Shared) => cause && new Cause(cause.ref, undefined, cause.hops, cause.origin)

/** The other world may be gone, and these calls are made on the app's stack. */
function asking<T>(ask: () => T): T | undefined {
  try {
    return ask()
  } catch {
    return undefined
  }
}

/** In the world that reports. From now on, code with no cause in one world gets that of the other. */
export function admitWorld(guest: Guest): Keeper {
  outside.cause = () => adopted(asking(guest.cause))
  waitingOutside.push(guest.waiting)
  return {
    cause: () => shared(ownCause()),
    causeOfReport: (message) => shared(causeOfReport(message)),
    woken: (cause) => noteActivation(adopted(cause)),
  }
}

/** In the other world. */
export function joinWorld(admit: typeof admitWorld): void {
  const keeper = admit({ cause: () => shared(ownCause()), waiting: waitingWork })
  outside.cause = () => adopted(asking(keeper.cause))
  outside.causeOfReport = (message) => adopted(asking(() => keeper.causeOfReport(message)))
  outside.woken = (cause) => asking(() => keeper.woken(shared(cause)))
}
