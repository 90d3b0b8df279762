// The elements that the driver could find, looked up without a script's visiting each of them.

import { steadyClock } from '../natives'
import { frameDocument } from '../shown'

/** Only a visit shows a shadow root. On a larger page, those of later elements are not known. */
const MAX_VISITED = 10_000
const MAX_SELECTED = 2000
const REUSED_FOR_MS = 1000

type Root = Document | ShadowRoot

export interface Page {
  top: Document
  size: number
  /** In no particular order, and `undefined` if there are too many to go through. */
  select(css: string): Element[] | undefined
}

let last: { top: Document; size: number; at: number; roots: Set<Root> } | undefined

/** The whole page around an element. There is none for the driver in a closed root or a foreign frame. */
export function pageAround(element: Element): Page | undefined {
  const own: Root[] = []
  let top = element.ownerDocument
  for (let inner: Element | null | undefined = element; inner; ) {
    const root = inner.getRootNode() as Root
    own.push(root)
    top = inner.ownerDocument
    if (!inner.isConnected || (root !== top && (root as ShadowRoot).mode !== 'open')) return undefined
    inner = root === top ? top.defaultView?.frameElement : (root as ShadowRoot).host
  }
  if (top.defaultView !== window.top) return undefined

  const size = top.getElementsByTagName('*').length
  if (last?.top !== top || last.size !== size || steadyClock() - last.at > REUSED_FOR_MS)
    last = { top, size, at: steadyClock(), roots: rootsOf(top) }
  const roots = [...new Set([...last.roots, ...own])]
  const selected = new Map<string, Element[] | undefined>()
  const select = (css: string) => {
    if (!selected.has(css)) {
      const lists = roots.map((root) => root.querySelectorAll(css))
      const isFew = lists.reduce((sum, list) => sum + list.length, 0) <= MAX_SELECTED
      selected.set(css, isFew ? lists.flatMap((list) => Array.from(list)) : undefined)
    }
    return selected.get(css)
  }
  return { top, size, select }
}

function rootsOf(top: Document): Set<Root> {
  const roots = new Set<Root>([top])
  let visited = 0
  for (const root of roots) {
    for (const frame of root.querySelectorAll('iframe, frame')) roots.add(frameDocument(frame) ?? top)
    const walker = top.createTreeWalker(root, NodeFilter.SHOW_ELEMENT)
    while (visited++ < MAX_VISITED && walker.nextNode())
      roots.add((walker.currentNode as Element).shadowRoot ?? top)
  }
  return roots
}
