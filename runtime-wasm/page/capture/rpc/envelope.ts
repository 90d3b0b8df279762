// What the messages of all RPC protocols have in common.

import { getPrototypeOf, peek } from '../../natives'
import { cut, inspect, type Json } from '../../probe/inspect'

export type Outcome = { result: Json } | { error: Json; data?: Json; stack?: string }

export type Content =
  /** `reply` says what comes back: one answer, values without end, or nothing. */
  | { type: 'request'; procedure: string; args: Json; reply: 'answer' | 'stream' | 'none' }
  | { type: 'answer'; outcome: Outcome }
  /** Values will follow, in place of one answer. */
  | { type: 'opened' }
  | { type: 'value'; value: Json }
  | { type: 'closed' }
  /** The caller no longer waits. */
  | { type: 'cancel' }

export type Reading = Content & { id: unknown }
/** It reads the app's own object, so it must use `peek`. */
export type Recogniser = (message: object) => Reading | undefined

/** Plain data, so it can cross between script worlds. */
export type Envelope = Content & { protocol: string; id: string }
export type Request = Envelope & { type: 'request' }

export function has(object: unknown, key: string): boolean {
  return Object(object) === object && Object.hasOwn(object as object, key)
}

/** An app's own message may share some of a protocol's keys, but it then has others too. */
export function hasOnly(object: unknown, keys: string[]): boolean {
  return Object(object) === object && Object.keys(object as object).every((key) => keys.includes(key))
}

/** superjson and oRPC put a value under `json`, and its types beside it. */
export function untransformed(value: unknown): unknown {
  if (!has(value, 'json') || getPrototypeOf(value as object) !== Object.prototype) return value
  return hasOnly(value, ['json', 'meta']) ? peek(value, 'json') : value
}

export function failure(error: unknown, data?: unknown, stack?: unknown): Outcome {
  const message = peek(error, 'message')
  if (typeof message !== 'string') return { error: inspect(error) }
  return {
    error: cut(message),
    data: data === undefined ? undefined : inspect(data),
    stack: typeof stack === 'string' ? cut(stack) : undefined,
  }
}
