// Work that has a cause and has not run yet.

import { steadyClock } from '../natives'
import type { Waiting } from '../wire'
import type { Cause } from './context'

export const MAX_WAITING = 1000
/** By its scheduler and id. */
export const waiting = new Map<unknown, { cause: Cause; dueAt: number }>()
/** Each gives that of another script world. */
export const waitingOutside: (() => Waiting[])[] = []

/** What an action should still wait for. */
export function waitingWork(): Waiting[] {
  const own = [...waiting.values()].flatMap(({ cause, dueAt }) =>
    cause.ref ? [{ cause: cause.ref, dueInMs: Math.round(dueAt - steadyClock()) }] : [],
  )
  return [...own, ...waitingOutside.flatMap((list) => list())]
}

export function expect(key: unknown, cause: Cause | undefined, delay: unknown): void {
  if (cause && waiting.size < MAX_WAITING)
    waiting.set(key, { cause, dueAt: steadyClock() + (typeof delay === 'number' ? delay : 0) })
}
