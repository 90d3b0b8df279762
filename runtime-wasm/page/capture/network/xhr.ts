import { type Cause, wokenBy } from '../../cause/context'
import { apply, primitiveText, stringify } from '../../natives'
import { afterMethod, hookConstructor, hookMethod, observe, type Trap, watchObject } from '../../probe/hook'
import { cut, inspect } from '../../probe/inspect'
import { describeThrown } from '../thrown'
import { absoluteUrl, describeBody, Exchange, headerRecord, isText, MAX_BODY_CHARS } from './request'

interface State {
  method: string
  url: string
  headers: unknown[][]
  exchange?: Exchange
  response?: Cause
}

const FAILURES: Record<string, string> = {
  error: 'the request failed',
  timeout: 'the request timed out',
  abort: 'aborted',
}

export function captureXhr(): void {
  const states = new WeakMap<XMLHttpRequest, State>()
  const { prototype } = XMLHttpRequest

  hookConstructor('XMLHttpRequest', (xhr) => {
    for (const type of ['readystatechange', 'progress', 'load', 'loadend', ...Object.keys(FAILURES)]) {
      watchObject(xhr, type, (event) => {
        const state = states.get(xhr)
        if (!state?.exchange) return
        const error = FAILURES[type]
        if (error)
          state.response ??= state.exchange.respond({ error, aborted: type === 'abort' || undefined })
        else if (xhr.readyState === xhr.DONE && xhr.status !== 0)
          state.response ??= state.exchange.respond(outcome(xhr))
        wokenBy(event, state.response ?? state.exchange.request)
      })
    }
  })
  afterMethod(prototype, 'open', ({ self, args: [method, url] }) => {
    const earlier = states.get(self)
    // Opening it again ends the earlier request without an event.
    if (earlier && !earlier.response) earlier.exchange?.respond({ error: 'aborted', aborted: true })
    states.set(self, { method: primitiveText(method) ?? '?', url: absoluteUrl(url), headers: [] })
  })
  afterMethod(prototype, 'setRequestHeader', ({ self, args }) => states.get(self)?.headers.push(args))

  const send: Trap<XMLHttpRequest> = (original, self, args) => {
    const state = states.get(self)
    const isFirst = state && !state.exchange
    if (isFirst) {
      const { method, url, headers } = state
      state.exchange = observe(
        () =>
          new Exchange(
            'xhr',
            method,
            url,
            { requestHeaders: headerRecord(headers), requestBody: describeBody(args[0]) },
            send,
          ),
      )
    }
    try {
      return apply(original, self, args)
    } catch (error) {
      // A synchronous request fails by throwing.
      if (isFirst)
        state.response ??= observe(() => state.exchange?.respond({ error: describeThrown(error).message }))
      throw error
    }
  }
  hookMethod(prototype, 'send', send)

  afterMethod(Navigator.prototype, 'sendBeacon', ({ args: [url, body], result: isQueued, trap }) => {
    const exchange = new Exchange(
      'beacon',
      'POST',
      absoluteUrl(url),
      { requestBody: describeBody(body) },
      trap,
    )
    // No page ever learns a beacon's status.
    exchange.respond(isQueued ? { queued: true } : { error: 'the engine did not queue it' })
  })
}

function outcome(xhr: XMLHttpRequest) {
  const lines = xhr.getAllResponseHeaders().split('\r\n').filter(Boolean)
  const headers = lines.map((line) => [line.slice(0, line.indexOf(':')), line.slice(line.indexOf(':') + 2)])
  const isPlain = ['', 'text'].includes(xhr.responseType) && isText(xhr.getResponseHeader('content-type'))
  const body = isPlain
    ? xhr.responseText
    : xhr.responseType === 'json'
      ? stringify(inspect(xhr.response))
      : ''
  return {
    status: xhr.status,
    responseHeaders: headerRecord(headers),
    responseBody: cut(body, MAX_BODY_CHARS) || undefined,
  }
}
