// Gives every session, and so every partition, our preload and room for the runtime's WASM.

import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pageScript, preloadScript, runtimeScript } from '@electron-assets'
import {
  app,
  type HeadersReceivedResponse,
  type OnHeadersReceivedListenerDetails,
  type PreloadScript,
  type Session,
  session,
  type WebContents,
  webContents,
} from 'electron'
import { guarded } from './hub'

type HeadersListener = (
  details: OnHeadersReceivedListenerDetails,
  respond: (response: HeadersReceivedResponse) => void,
) => void

/** With this name in a stack, neither a path nor `<anonymous>`, no frame of ours passes for the app's. */
const OUR_NAME = '//# sourceURL=crosspane:preload'
const ourPreloads = new Set<string>()

/** The app's preload for these contents, unless it has several. */
export function preloadOf(contents: WebContents): string | undefined {
  const own = (contents as { _getPreloadScript?(): PreloadScript | null })._getPreloadScript?.()
  const scripts = [...contents.session.getPreloadScripts(), ...(own ? [own] : [])].filter(
    ({ type, filePath }) => type === 'frame' && !ourPreloads.has(filePath),
  )
  return scripts.length === 1 ? scripts[0]?.filePath : undefined
}

export function prepareSessions(): void {
  const prepared = new WeakSet<Session>()
  let filePath: string | undefined
  const prepare = (target: Session, isNew: boolean) => {
    if (prepared.has(target)) return
    prepared.add(target)
    filePath ??= writePreload()
    ourPreloads.add(filePath)
    // Ours goes first, so that it sees the IPC of the app's own session preloads.
    const earlier = target.getPreloadScripts().filter((script) => script.type === 'frame' && script.id)
    for (const { id } of earlier) target.unregisterPreloadScript(id as string)
    for (const script of [{ type: 'frame' as const, filePath }, ...earlier])
      target.registerPreloadScript(script)
    allowWasm(target, isNew)
  }
  const existing = app.isReady()
    ? [session.defaultSession, ...webContents.getAllWebContents().map((contents) => contents.session)]
    : []
  for (const target of existing) prepare(target, false)
  app.prependListener(
    'session-created',
    guarded((target) => prepare(target, true)),
  )
  // Electron cannot list the sessions that were made before we were installed.
  app.prependListener(
    'web-contents-created',
    guarded((_, contents) => prepare(contents.session, false)),
  )
}

function writePreload(): string {
  const source = `(function (PAGE_SCRIPT, RUNTIME_SCRIPT) {\n${preloadScript}\n})(${JSON.stringify(pageScript)}, ${JSON.stringify(runtimeScript)})\n${OUR_NAME}\n`
  const folder = join(app.getPath('userData'), 'crosspane')
  const path = join(folder, `preload-${createHash('sha256').update(source).digest('hex').slice(0, 12)}.cjs`)
  if (!existsSync(path)) {
    mkdirSync(folder, { recursive: true })
    writeFileSync(`${path}.${process.pid}`, source)
    renameSync(`${path}.${process.pid}`, path)
  }
  return path
}

/**
 * A CSP in a header refuses WASM in every script world. A session has one listener for headers, so
 * ours wraps the app's. A page that neither sees still reports, through the host.
 */
function allowWasm(target: Session, hasNoListener: boolean): void {
  const { webRequest } = target
  const setListener = webRequest.onHeadersReceived.bind(webRequest) as (...args: unknown[]) => void
  const around =
    (listener: HeadersListener): HeadersListener =>
    (details, respond) =>
      listener(details, (response) =>
        respond(details.resourceType === 'mainFrame' ? withWasm(response, details) : response),
      )
  const listenAlone = () =>
    setListener(
      { urls: ['<all_urls>'], types: ['mainFrame'] },
      around((_, respond) => respond({})),
    )

  webRequest.onHeadersReceived = (...args: unknown[]) => {
    const listener = args.at(-1)
    if (listener === null) listenAlone()
    else
      setListener(
        ...args.slice(0, -1),
        typeof listener === 'function' ? around(listener as HeadersListener) : listener,
      )
  }
  if (hasNoListener) listenAlone()
}

function withWasm(
  response: HeadersReceivedResponse,
  details: OnHeadersReceivedListenerDetails,
): HeadersReceivedResponse {
  const headers = Object.entries(response?.responseHeaders ?? details.responseHeaders ?? {})
  const isPolicy = (name: string) => /^content-security-policy(-report-only)?$/i.test(name)
  if (!headers.some(([name]) => isPolicy(name))) return response
  const amended = headers.map(([name, value]) => [
    name,
    isPolicy(name) ? [value].flat().map((list) => list.split(',').map(allowingWasm).join(',')) : value,
  ])
  return { ...response, responseHeaders: Object.fromEntries(amended) }
}

function allowingWasm(policy: string): string {
  const directives = policy.split(';')
  const named = (name: string) =>
    directives.findIndex((directive) => directive.trim().split(/\s+/)[0]?.toLowerCase() === name)
  const index = named('script-src') >= 0 ? named('script-src') : named('default-src')
  const governing = directives[index]
  if (governing === undefined || /unsafe-eval'/i.test(governing)) return policy
  return directives.with(index, `${governing.replace(/\s'none'/i, '')} 'wasm-unsafe-eval'`).join(';')
}
