// A new window's opening, and the listeners of its first load, have the cause of the code that opened it.

import { apply } from '@page/natives'
import { hookMethod, observe } from '@page/probe/hook'
import type { CauseRef } from '@page/wire'
import type { WebContents } from 'electron'
import { causes, runListeners } from './causes'
import type { Windows } from './windows'

/** The window's `ready-to-show` is sent on from that of its contents. */
const EVENTS = ['dom-ready', 'did-finish-load', 'did-fail-load', 'did-stop-loading', 'ready-to-show']

const loads = new WeakMap<WebContents, { cause: CauseRef | undefined; awaited: Set<string> }>()

/** Electron tells of new contents outside their maker's cause, which goes on to load them. */
export function followFirstLoads(prototype: WebContents, windows: Windows): void {
  hookMethod(prototype, 'loadURL', (original, contents, args) => {
    // A second load may cut the first short, and whose events follow is then unknown.
    if (loads.has(contents)) loads.get(contents)?.awaited.clear()
    else if (contents) {
      const cause = causes.getStore()
      loads.set(contents, { cause, awaited: new Set(EVENTS) })
      observe(() => windows.openedBy(contents, cause))
    }
    return apply(original, contents, args)
  })
}

export function emitForLoad(contents: WebContents, name: string, emit: () => boolean): boolean {
  const load = loads.get(contents)
  if (!load?.awaited.delete(name)) return emit()
  // The first paint may still come.
  if (name === 'did-stop-loading')
    for (const other of load.awaited) if (other !== 'ready-to-show') load.awaited.delete(other)
  return runListeners(load.cause, emit)
}
