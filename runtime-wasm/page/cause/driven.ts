// The driver's own scripts are not the app's code, though WebKit gives them the page's address.

import { getterOf, peek } from '../natives'
import type { Json } from '../probe/inspect'
import type { Cause } from './context'

/** By the root of a chain that such a script began: its frames' addresses, and the event that brought it. */
const scripts = new WeakMap<object, { addresses: string[]; event: unknown }>()
const eventOf = getterOf(globalThis, 'event')

const addressOf = (location: string) => location.replace(/:\d+:\d+$/, '')

/** `frames` has the places of a stack that holds only our own scripts. */
export function noteDriven(root: Cause, frames: string | undefined): void {
  scripts.set(root, { addresses: frames?.split('\n').map(addressOf) ?? [], event: eventOf(globalThis) })
}

/** A row's fields with no frame of the driver's, and `driven` on a call that the driver made itself. */
export function withoutDriver(fields: Json, cause: Cause | undefined): Json {
  const script = cause && scripts.get(cause.root)
  if (!script) return fields
  const given = peek(fields, 'source')
  const frames = typeof given === 'string' ? given.split('\n') : []
  const source =
    frames.filter((frame) => !script.addresses.includes(addressOf(frame))).join('\n') || undefined
  const isCall = peek(fields, 'phase') === 'req' && peek(fields, 'channel') !== undefined
  // An app's listener that the script set off may have left no frame either.
  const isInListener = (eventOf(globalThis) ?? script.event) !== script.event
  const driven = (isCall && !source && !isInListener) || undefined
  return source === given && !driven ? fields : ({ ...(fields as object), source, driven } as Json)
}
