// The main process's message ports.

import { EventEmitter } from 'node:events'
import { capturePosts, PortEnd } from '@page/capture/port-end'
import { observe } from '@page/probe/hook'
import { MessageChannelMain, type MessageEvent, type MessagePortMain } from 'electron'
import { runListeners } from './causes'

const ends = new WeakMap<MessagePortMain, PortEnd>()

function endOf(port: MessagePortMain): PortEnd {
  const end = ends.get(port) ?? new PortEnd()
  ends.set(port, end)
  return end
}

export function capturePorts(): void {
  // Electron does not export the class.
  const { port1, port2 } = new MessageChannelMain()
  const prototype: MessagePortMain = Object.getPrototypeOf(port1)
  port1.close()
  port2.close()

  capturePosts(prototype, endOf)
  Object.defineProperty(prototype, 'emit', {
    configurable: true,
    writable: true,
    value(this: MessagePortMain, name: string, ...args: [MessageEvent]) {
      const emit = () => EventEmitter.prototype.emit.call(this, name, ...args)
      if (name !== 'message') return emit()
      return runListeners(
        observe(() => endOf(this).received(args[0].data)?.ref),
        emit,
      )
    },
  })
}
