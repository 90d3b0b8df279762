// tRPC, as electron-trpc and trpc-electron send it.

import { peek } from '../../natives'
import { inspect, inspectAll } from '../../probe/inspect'
import { failure, hasOnly, type Recogniser, untransformed } from './envelope'

const OPERATIONS: unknown[] = ['query', 'mutation', 'subscription']

export const trpc: Recogniser = (message) => {
  const [method, id, operation] = ['method', 'id', 'operation'].map((key) => peek(message, key))
  const procedure = peek(operation, 'path')
  if (method === 'request' && typeof procedure === 'string' && OPERATIONS.includes(peek(operation, 'type'))) {
    const input = untransformed(peek(operation, 'input'))
    return {
      id: peek(operation, 'id'),
      type: 'request',
      procedure,
      args: inspectAll(input === undefined ? [] : [input]),
      reply: peek(operation, 'type') === 'subscription' ? 'stream' : 'answer',
    }
  }
  if (method === 'subscription.stop') return { id, type: 'cancel' }
  if (id === undefined || !hasOnly(message, ['id', 'jsonrpc', 'result', 'error'])) return undefined

  const result = peek(message, 'result')
  switch (peek(result, 'type')) {
    case 'data':
      return { id, type: 'value', value: inspect(untransformed(peek(result, 'data'))) }
    case 'started':
      return { id, type: 'opened' }
    case 'stopped':
      return { id, type: 'closed' }
  }
  const error = untransformed(peek(message, 'error'))
  if (typeof peek(error, 'message') !== 'string') return undefined
  const data = peek(error, 'data')
  return { id, type: 'answer', outcome: failure(error, peek(data, 'code'), peek(data, 'stack')) }
}
