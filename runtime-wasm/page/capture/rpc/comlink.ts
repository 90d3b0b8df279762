import { isArray, peek } from '../../natives'
import { inspect, inspectAll } from '../../probe/inspect'
import { failure, hasOnly, type Outcome, type Recogniser } from './envelope'

const MAX_ITEMS = 100
const KEYS = ['id', 'type', 'path', 'argumentList', 'name', 'value']
/** By the type of a request: what its row's name has before the path. */
const REQUESTS = new Map<unknown, string>([
  ['APPLY', ''],
  ['GET', 'get'],
  ['SET', 'set'],
  ['CONSTRUCT', 'new'],
  ['ENDPOINT', 'endpoint'],
  ['RELEASE', 'release'],
])

export const comlink: Recogniser = (message) => {
  const [id, type] = [peek(message, 'id'), peek(message, 'type')]
  // An app's own messages may well have an `id` and a `type` such as `GET`.
  if (typeof id !== 'string' || !/^[\da-f]+(-[\da-f]+){3}$/.test(id)) return undefined
  if (!hasOnly(message, KEYS)) return undefined
  if (type === 'RAW' || type === 'HANDLER') return { id, type: 'answer', outcome: outcomeOf(message) }
  const verb = REQUESTS.get(type)
  if (verb === undefined) return undefined

  const path = itemsOf(peek(message, 'path')).filter((part) => typeof part === 'string')
  const given = type === 'SET' ? [peek(message, 'value')] : itemsOf(peek(message, 'argumentList'))
  return {
    id,
    type: 'request',
    procedure: `${verb} ${path.join('.')}`.trim() || 'call',
    args: inspectAll(given.map((value) => peek(value, 'value'))),
    reply: 'answer',
  }
}

function outcomeOf(message: object): Outcome {
  const value = peek(message, 'value')
  if (peek(message, 'name') !== 'throw') return { result: inspect(value) }
  const thrown = peek(value, 'value')
  return failure(thrown, undefined, peek(thrown, 'stack'))
}

function itemsOf(list: unknown): unknown[] {
  const length = isArray(list) ? Math.min(list.length, MAX_ITEMS) : 0
  return Array.from({ length }, (_, index) => peek(list, index))
}
