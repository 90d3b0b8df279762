// Reading RPC messages. `carriers.test.ts` has the real libraries in real windows.

import { join } from 'node:path'
import { buildSync } from 'esbuild'
import { expect, test } from 'vitest'
import { root } from './support/paths'

// Vitest takes a module that exports `then`, as one of these does, for a promise.
const entryPoints = [join(root, 'runtime-wasm/page/capture/rpc/read.ts')]
const [{ text }] = buildSync({ entryPoints, bundle: true, write: false, globalName: 'read' }).outputFiles
const { carriedCall, readEnvelopes } = new Function(`${text}; return read`)()

test('a long answer keeps its id and its start, wherever the id is', () => {
  const result = { name: 'a "quoted" {name}:', rows: [{ text: 'x'.repeat(1_000_000) }] }
  for (const answer of [
    { jsonrpc: '2.0', id: 7, result },
    { result, jsonrpc: '2.0', id: 7 },
  ]) {
    const kept = { name: result.name, rows: [{ text: expect.stringMatching(/^…\[\+\d+ chars\]$/) }] }
    expect(readEnvelopes(JSON.stringify(answer))).toEqual([
      { protocol: 'json-rpc', id: '7', type: 'answer', outcome: { result: kept } },
    ])
  }
})

test('a batch gives each of its calls, and a notification awaits nothing', () => {
  const batch = [
    { jsonrpc: '2.0', id: 0, method: 'add', params: [1] },
    { jsonrpc: '2.0', method: 'ping' },
  ]
  expect(readEnvelopes(batch)).toMatchObject([
    { id: '0', procedure: 'add', args: [1], reply: 'answer' },
    { procedure: 'ping', reply: 'none' },
  ])
})

test("an app's own messages are no calls, and no getter runs", () => {
  let reads = 0
  const lazy = Object.defineProperty({ id: 1 }, 'jsonrpc', { get: () => ++reads && '2.0', enumerable: true })
  const lookalikes = [
    lazy,
    { id: '1', type: 'GET', path: ['orders'] },
    { method: 'request', id: 1 },
    { method: 'request', operation: { path: '/tmp/a', type: 'copy' } },
    { id: 1, file: 'a.zip', error: null },
    { id: 1, error: null },
    { id: 1, file: 'a.zip', result: { type: 'data' } },
    { id: 'a-b-c-d', type: 'GET', url: '/orders' },
    { i: '1', p: 0.5 },
    { i: '1', t: 1700, p: {} },
    { i: '1', p: { u: '/a' }, more: true },
    '{"jsonrpc": broken',
    [1, 2],
    null,
  ]
  expect(lookalikes.flatMap((message) => readEnvelopes(message))).toEqual([])
  expect(reads).toBe(0)
})

test("a command that carries a call gives the procedure, and reads superjson's values", () => {
  const input = { json: { at: '2020-01-01' }, meta: { values: { at: ['Date'] } } }
  const call = carriedCall('rpc', [
    { method: 'request', operation: { id: 1, type: 'query', path: 'a.b', input } },
  ])
  expect(call).toMatchObject({
    procedure: 'a.b',
    details: { protocol: 'trpc', carrier: 'rpc', args: [{ at: '2020-01-01' }] },
  })
  expect(call.outcomeOf({ id: 1, result: { type: 'data', data: { json: 5 } } })).toEqual({ result: 5 })
  expect(call.outcomeOf({ id: 1, error: { json: { message: 'no' } } })).toEqual({ error: 'no' })
  expect(call.outcomeOf(null)).toBeUndefined()
})
