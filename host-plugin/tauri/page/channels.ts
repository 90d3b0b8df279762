// From the probe to the plugin. A note goes on a line of its own, before the message.

import { apply, setTimeout, stringify } from '@page/natives'
import type { Host } from '@page/probe/reporter'
import { ipcPort, tauri } from './tauri'

const withNote = (message: string, note?: string) => (note ? `${note}\n${message}` : message)

/** A message handler of our own, which needs no capability and no CSP entry. */
export function webKitChannel(): Host['post'] {
  const handlers = tauri.webkit?.messageHandlers
  const postMessage = ipcPort?.postMessage
  const waiting: string[] = []
  let send: ((text: string) => unknown) | undefined
  // A window that was made on another thread can start loading before it has the handler.
  const find = () => {
    const handler = handlers?.crosspane
    if (!handler) return void setTimeout(find, 5)
    const unhooked = postMessage ?? handler.postMessage
    send = (text) => apply(unhooked, handler, [text])
    for (const text of waiting.splice(0)) send(text)
  }
  find()
  return (message, note) => void (send ?? waiting.push.bind(waiting))(withNote(message, note))
}

/** Tauri's message transport. `invoke` would try `fetch` first, and complain if a CSP refuses it. */
export function tauriChannel(invokeKey: string): Host['post'] {
  const ignored = tauri.__TAURI_INTERNALS__.transformCallback(() => {})
  const fields = {
    cmd: 'plugin:crosspane|report',
    callback: ignored,
    error: ignored,
    __TAURI_INVOKE_KEY__: invokeKey,
  }
  // From a page without a host in its address, such as a file, an older Tauri panics at any message.
  const send = location.host ? ipcPort?.postMessage.bind(ipcPort) : undefined
  return (message, note) => void send?.(stringify({ ...fields, payload: withNote(message, note) }))
}
