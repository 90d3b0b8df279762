// The cause of what the engine reports after the code behind it has ended.

import { steadyClock } from '../natives'
import { errorFields } from '../probe/built-ins'
import { activations, type Cause, causeOfPromise, currentCause, lastThrow, outside } from './context'

const THROW_REPORTED_WITHIN_MS = 50
const NEXT_TASK_WITHIN_MS = 250
/** Work that began this shortly before the last may be the one whose report is only now due. */
const RIVAL_CHAIN_MS = 25
const RIVAL_BACKGROUND_MS = 3

const isRecent = (at: number) => steadyClock() - at < NEXT_TASK_WITHIN_MS

let lastFailure: { reason: unknown; cause: Cause; at: number } | undefined
let explainedThrow: unknown

/** A call that we watch rejected with this. If nobody handles it, that call is the cause. */
export function noteFailure(reason: unknown, cause: Cause): void {
  if (Object(reason) === reason) causeOfPromise.set(reason as object, cause)
  else lastFailure = { reason, cause, at: steadyClock() }
}

export function causeOfUncaught(): Cause | undefined {
  const isFresh =
    lastThrow && lastThrow !== explainedThrow && steadyClock() - lastThrow.at < THROW_REPORTED_WITHIN_MS
  explainedThrow = lastThrow
  return isFresh ? lastThrow?.cause : currentCause()
}

export function causeOfRejection({ promise, reason }: PromiseRejectionEvent): Cause | undefined {
  const known = (Object(reason) === reason && causeOfPromise.get(reason)) || causeOfPromise.get(promise)
  if (known) return known
  // Electron's context bridge gives the page a copy of an error.
  const error = errorFields(reason)
  const text = error ? `${error.name}: ${error.message}` : reason
  if (lastFailure && lastFailure.reason === text && isRecent(lastFailure.at))
    return lastFailure.cause.inferred()

  return likelyCause()
}

/** For a task that the task before it must have queued, such as the report of a rejection. */
export function likelyCause(): Cause | undefined {
  if (outside.likelyCause) return outside.likelyCause()
  const last = activations.at(-1)
  if (!last?.cause || !isRecent(last.at)) return undefined
  const { root } = last.cause
  const hasRival = activations.some(
    ({ cause, at }) => cause?.root !== root && last.at - at < (cause ? RIVAL_CHAIN_MS : RIVAL_BACKGROUND_MS),
  )
  return hasRival ? undefined : last.cause.inferred()
}
