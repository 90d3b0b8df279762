import { peek } from '../../natives'
import { inspect } from '../../probe/inspect'
import { failure, has, type Recogniser } from './envelope'

export const jsonRpc: Recogniser = (message) => {
  if (peek(message, 'jsonrpc') !== '2.0') return undefined
  const [id, procedure, error] = ['id', 'method', 'error'].map((key) => peek(message, key))
  if (typeof procedure === 'string') {
    const args = inspect(peek(message, 'params') ?? [])
    return { id, type: 'request', procedure, args, reply: id === undefined ? 'none' : 'answer' }
  }
  if (error !== undefined && error !== null)
    return { id, type: 'answer', outcome: failure(error, peek(error, 'data')) }
  if (!has(message, 'result')) return undefined
  return { id, type: 'answer', outcome: { result: inspect(peek(message, 'result')) } }
}
