// The fields of an error's row. It also runs in Electron's main process, which has no DOM.

import { getOwnPropertyDescriptor, stringify } from '../natives'
import { errorFields } from '../probe/built-ins'
import { locations, scripts } from '../probe/call-site'
import { cut, inspect } from '../probe/inspect'
import type { Payload } from '../probe/record'

export function describeThrown(thrown: unknown): Payload & { message: string } {
  const error = errorFields(thrown)
  if (!error) {
    const value = inspect(thrown)
    return typeof value === 'string' ? { message: value } : { message: cut(stringify(value), 2048), value }
  }
  const cause = getOwnPropertyDescriptor(thrown as object, 'cause')
  const stack = scripts.named(cut(error.stack))
  return {
    message: cut(`${error.name}: ${error.message}`),
    stack,
    // V8 repeats the message above the frames, and it may hold an address of its own.
    source: locations(stack.replace(error.message, '')),
    cause: cause && inspect(cause.value),
  }
}

export function describeRejection(reason: unknown): Payload & { message: string } {
  const thrown = describeThrown(reason)
  return { kind: 'rejection', ...thrown, message: `Unhandled: ${thrown.message}` }
}
