// What the main process sends to a window.

import { Conversation } from '@page/capture/rpc/conversation'
import { envelopesAmong } from '@page/capture/rpc/read'
import { apply, isArray } from '@page/natives'
import { callSite } from '@page/probe/call-site'
import { hookMethod, observe, type Trap } from '@page/probe/hook'
import { cut, inspect, inspectAll } from '@page/probe/inspect'
import { record } from '@page/probe/record'
import type { CauseRef } from '@page/wire'
import { type WebContents, type WebFrameMain, webContents } from 'electron'
import { CAUSE, isOurs } from '../channels'
import type { Windows } from './windows'

const conversations = new WeakMap<WebContents, Conversation>()

export function conversationWith(contents: WebContents): Conversation {
  const conversation = conversations.get(contents) ?? new Conversation()
  conversations.set(contents, conversation)
  return conversation
}

/** Tells a frame the cause of the message that it gets next. */
export function announce(frame: WebFrameMain, channel: string, row: CauseRef | undefined): void {
  // Sending to a frame that is gone prints an error, and the app's own send will do that.
  if (!frame.detached) frame.send(CAUSE, channel, row)
}

/** The methods of the contents, `sendToFrame` and `event.reply` all end in the frame's. */
export function captureSends(frames: WebFrameMain, windows: Windows): void {
  for (const method of ['send', 'postMessage'] as const) {
    const trap: Trap<WebFrameMain> = (original, frame, args) => {
      const [channel, ...given] = args
      if (typeof channel === 'string' && !isOurs(channel)) {
        observe(() => {
          const values = method === 'send' ? given : given.slice(0, 1)
          const contents = webContents.fromFrame(frame)
          const [name, source] = [cut(channel, 256), callSite(trap)]
          const taken = contents && conversationWith(contents).sent(envelopesAmong(values), name, source)
          const { row } = taken ?? {
            row: record('emit', {
              channel: name,
              payload: values.length === 1 ? inspect(values[0]) : inspectAll(values),
              ports: (method === 'postMessage' && isArray(given[1]) && given[1].length) || undefined,
              to: contents && windows.tabOf(contents),
              source,
            }),
          }
          if (contents && row) announce(frame, channel, row.ref)
        })
      }
      return apply(original, frame, args)
    }
    hookMethod(frames, method, trap)
  }
}
