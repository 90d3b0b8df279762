// What `ipcRenderer` receives: the app's messages, and our own.

import { markRecorded } from '@page/capture/errors'
import { watchPorts } from '@page/capture/ports'
import { envelopesAmong } from '@page/capture/rpc/read'
import { describeThrown } from '@page/capture/thrown'
import { apply, defineProperty } from '@page/natives'
import { callSite } from '@page/probe/call-site'
import { type AnyFunction, observe } from '@page/probe/hook'
import { inspect, inspectAll } from '@page/probe/inspect'
import { ipcRenderer } from 'electron'
import { CAUSE, isOurs, TELL, UNCAUGHT } from '../channels'
import type { Page } from './bridge'

export function captureDeliveries(page: Page): void {
  const ownWorld = process.contextIsolated ? { markRecorded, watchPorts } : page
  const method = (value: AnyFunction) => ({ value, writable: true, configurable: true })
  /** By listener: where the page and the preload were when it was added. */
  const origins = new WeakMap<object, string>()
  for (const name of ['on', 'addListener', 'prependListener'] as const) {
    const add = ipcRenderer[name]
    function watched(this: unknown, ...args: unknown[]) {
      const [, listener] = args
      if (typeof listener === 'function')
        observe(() => origins.set(listener, [page.callSite(), callSite(watched)].filter(Boolean).join('\n')))
      return apply(add, this, args)
    }
    defineProperty(ipcRenderer, name, method(watched))
  }

  const { emit } = ipcRenderer
  defineProperty(
    ipcRenderer,
    'emit',
    method(function (this: unknown, ...args) {
      const [channel, event, ...values] = args
      if (channel === TELL) page.fromHost(values[0])
      if (channel === UNCAUGHT) page.uncaught(values[0], values[1])
      if (channel === CAUSE) page.announce(values[0], values[1])
      if (isOurs(channel)) return true
      if (typeof channel !== 'string' || event?.sender !== ipcRenderer) return apply(emit, this, args)

      observe(() => {
        const sources = ipcRenderer.rawListeners(channel).map((listener) => origins.get(listener))
        // Two listeners that the same code added: the first was never removed.
        const leaked = sources.some((source, index) => source && sources.indexOf(source) < index) || undefined
        const payload = values.length === 1 ? inspect(values[0]) : inspectAll(values)
        const details = {
          payload,
          listeners: sources.length,
          leaked,
          source: sources.at(-1) || undefined,
        }
        page.beginDelivery(channel, details, envelopesAmong(values))
        ownWorld.watchPorts(event.ports)
      })
      let thrown: ReturnType<typeof describeThrown> | undefined
      try {
        return apply(emit, this, args)
      } catch (error) {
        thrown = observe(() => describeThrown(error))
        ownWorld.markRecorded(error)
        throw error
      } finally {
        observe(() => page.endDelivery(thrown))
      }
    }),
  )
}
