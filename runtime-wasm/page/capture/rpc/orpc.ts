// oRPC's peer protocol: a request or a response of HTTP under `p`, with one-letter keys.

import { peek } from '../../natives'
import { inspect, inspectAll } from '../../probe/inspect'
import { failure, has, hasOnly, type Reading, type Recogniser, untransformed } from './envelope'

/** The types of a request and a response, which are mostly left out. */
const PLAIN: unknown[] = [undefined, 1, 2]
const EVENT = 3
const ABORT = 4
const KEYS = /^[itp]{2,3}$/

export const orpc: Recogniser = (message) => {
  const [id, type, payload] = ['i', 't', 'p'].map((key) => peek(message, key))
  if (typeof id !== 'string' || !KEYS.test(Object.keys(message).join(''))) return undefined
  if (type === ABORT) return { id, type: 'cancel' }
  if (type === EVENT) return event(id, peek(payload, 'e'), contentOf(peek(payload, 'd')))
  if (!PLAIN.includes(type) || !hasOnly(payload, ['u', 'm', 's', 'h', 'b'])) return undefined

  const [url, body] = [peek(payload, 'u'), contentOf(peek(payload, 'b'))]
  if (typeof url === 'string') {
    const procedure = url.replace(/^\/|\?.*/g, '').replaceAll('/', '.')
    const args = inspectAll(body === undefined ? [] : [body])
    return { id, type: 'request', procedure, args, reply: 'answer' }
  }
  if (Number(peek(payload, 's')) >= 400) return failed(id, body)
  if (peek(peek(payload, 'h'), 'content-type') === 'text/event-stream') return { id, type: 'opened' }
  return { id, type: 'answer', outcome: { result: inspect(body) } }
}

function event(id: string, name: unknown, data: unknown): Reading {
  if (name === 'error') return failed(id, data)
  return name === 'done' ? { id, type: 'closed' } : { id, type: 'value', value: inspect(data) }
}

function failed(id: string, error: unknown): Reading {
  return { id, type: 'answer', outcome: failure(error ?? 'failed', peek(error, 'data')) }
}

/** `undefined` is sent as an object with no `json`. */
function contentOf(body: unknown): unknown {
  return has(body, 'json') ? untransformed(body) : undefined
}
