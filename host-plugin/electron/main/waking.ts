// Gives code that resumes the cause of whoever woke it.
//
// AsyncLocalStorage restores the cause that the code had when it began to wait. For a loop over
// events, that is the message which started the loop, however long ago.

import { type AsyncLocalStorage, createHook, executionAsyncResource } from 'node:async_hooks'
import { promiseHooks } from 'node:v8'
import { unanswered } from '@page/capture/rpc/conversation'
import { stackAbove } from '@page/probe/call-site'
import type { CauseRef } from '@page/wire'

type Store = CauseRef | undefined

/** How a promise that has a reaction was last resolved. One that adopts another is resolved twice. */
interface Outcome {
  count: number
  waker: Store
  /** Electron or Node resolved it outside any script, so it answers whoever asked. */
  isNative: boolean
  /** A reaction has a cause that the waker could put in doubt. */
  matters: boolean
}

/** Its subclass's fields land on the given object. */
class Stamp {
  constructor(target: object) {
    // biome-ignore lint/correctness/noConstructorReturn: see above
    return target
  }
}

/** Private fields, which the app cannot see. WeakMaps cost several times as much. */
class Marks extends Stamp {
  #outcome?: Outcome
  #awaited?: Outcome
  #countBefore = 0

  static #of(promise: object): Marks {
    return #outcome in promise ? promise : new Marks(promise)
  }

  static link(reaction: object, promise: object): Outcome {
    const [waiter, awaited] = [Marks.#of(reaction), Marks.#of(promise)]
    awaited.#outcome ??= { count: 0, waker: undefined, isNative: false, matters: false }
    waiter.#awaited = awaited.#outcome
    waiter.#countBefore = awaited.#outcome.count
    return awaited.#outcome
  }

  static outcomeOf(promise: object): Outcome | undefined {
    return #outcome in promise ? promise.#outcome : undefined
  }

  /** Nothing if the promise was settled already, since then there was no wait. */
  static takeAwaited(reaction: object): Outcome | undefined {
    if (!(#awaited in reaction)) return undefined
    const awaited = reaction.#awaited
    reaction.#awaited = undefined
    return awaited && awaited.count > reaction.#countBefore ? awaited : undefined
  }
}

const arrivals = new WeakMap<CauseRef, number>()
/** The causes that code took over from its waker. */
const borrowed = new WeakSet<CauseRef>()
let arrivalCount = 0

export function noteArrival(cause: Store): void {
  if (cause && !arrivals.has(cause)) arrivals.set(cause, ++arrivalCount)
}

const arrivalOf = (cause: Store) => (cause && arrivals.get(cause)) ?? 0

function inferred(cause: CauseRef): CauseRef {
  const copy = { ...cause, inferred: true }
  arrivals.set(copy, arrivalOf(cause))
  return copy
}

/** Never certain: the waker may only own a connection or a lock that both use. */
function causeOnWaking(own: Store, waker: Store): Store {
  if (own && unanswered.has(own)) return own
  if (own && !borrowed.has(own) && arrivalOf(waker) <= arrivalOf(own))
    return own.inferred ? own : inferred(own)
  if (!waker || borrowed.has(waker)) return waker
  const cause = inferred(waker)
  borrowed.add(cause)
  return cause
}

export function followWaking(causes: AsyncLocalStorage<Store>): void {
  const init = (reaction: object, promise?: object) => {
    if (!promise) return
    const outcome = Marks.link(reaction, promise)
    outcome.matters ||= causes.getStore() !== undefined
  }
  const settled = (promise: object) => {
    const outcome = Marks.outcomeOf(promise)
    if (!outcome) return
    outcome.count++
    outcome.waker = causes.getStore()
    outcome.isNative = !outcome.waker && outcome.matters && !hasScriptFrame(stackAbove(onSettled, 4))
  }
  const before = (reaction: object) => {
    const outcome = Marks.takeAwaited(reaction)
    if (!outcome || outcome.isNative) return
    const own = causes.getStore()
    const cause = own === outcome.waker ? own : causeOnWaking(own, outcome.waker)
    if (cause !== own) causes.enterWith(cause)
  }

  const onSettled = harmless(settled)
  promiseHooks.createHook({ init: harmless(init), settled: onSettled })
  // Before Node 24 the store is restored by an async hook, which may run after a promise hook.
  if (Number.parseInt(process.versions.node, 10) >= 24) promiseHooks.onBefore(harmless(before))
  else createHook({ before: harmless(() => before(executionAsyncResource())) }).enable()
}

const hasScriptFrame = (stack: string) => /^\s+at (?!.*node:internal\/promise_hooks)/m.test(stack)

/** An exception in a hook would end the process. */
function harmless(hook: (promise: object, parent?: object) => void) {
  return (promise?: unknown, parent?: unknown) => {
    try {
      hook(promise as object, parent as object | undefined)
    } catch {
      // The code keeps the cause that it had.
    }
  }
}
