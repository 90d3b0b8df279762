// The host's core, which is the same Rust as in the Tauri plugin, and what follows each change to it.

import { hostWasm } from '@electron-assets'
import { Cause, outside } from '@page/cause/context'
import { now } from '@page/natives'
import type { Json } from '@page/probe/inspect'
import { type Entry, setSink } from '@page/probe/record'
import type { CauseRef } from '@page/wire'
import { Host, initSync } from 'host-glue'
import { causes } from './causes'

export class Hub {
  readonly host: Host
  readonly id: string
  /** Each runs after every change. */
  readonly followers: (() => void)[] = []

  constructor(projectId: string, roots: string[]) {
    initSync({ module: Buffer.from(hostWasm, 'base64') })
    this.host = new Host(process.pid, projectId, roots)
    this.id = this.host.id()
    // The code that pairs calls in a page does so here too.
    setSink({ add: (entry) => this.add(entry), secret() {} })
    outside.cause = () => {
      const row = causes.getStore()
      return row && new Cause(row)
    }
  }

  with<T>(change: (host: Host) => T): T {
    const result = change(this.host)
    this.follow()
    return result
  }

  follow(): void {
    for (const follow of this.followers) follow()
  }

  /** Adds a row of the host's own, or one about a window. */
  record(name: string, payload: Json, tabId?: string): CauseRef | undefined {
    return this.add({ name, ts: now(), payload: JSON.stringify(payload), cause: causes.getStore() }, tabId)
  }

  private add({ payload, ...fields }: Entry, tabId?: string): CauseRef | undefined {
    const event = `${JSON.stringify(fields).slice(0, -1)},"payload":${payload}}`
    const n = this.with((host) => host.record(tabId, event))
    return n === undefined ? undefined : { sender: this.id, n }
  }
}

/** A listener that can never throw into the app. */
export function guarded<A extends unknown[]>(listener: (...args: A) => unknown): (...args: A) => void {
  return (...args) => {
    try {
      listener(...args)
    } catch {
      // No failure of ours may reach the app.
    }
  }
}
