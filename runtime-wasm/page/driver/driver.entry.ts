// The driver's steps. None waits for an element; the daemon repeats one until it succeeds.
// It is sent to a page on first use, and runs in the page's own world.

import type { Probe } from '../acting/for-driver'
import { toResult } from '../acting/result'
import { learnDomValues } from '../probe/dom-values'
import { MAX_SHOWN_CHARS } from '../selectors/text'
import { collapse, outward, shownText } from '../shown'
import { visiblePartOf } from '../stand-ins'
import type { Input, Point } from '../wire'
import { aimAt, reachablePoint, requireEnabled, requireVisible, toTop } from './aim'
import { findAll, findOne, nearest, type Selector } from './find'
import * as forms from './forms'
import type { Numbering } from './ids'
import { outline } from './outline'
import { firstPaint, nextPaint, rendering } from './paint'
import { impossible, notYet, Problem } from './problem'
import * as reading from './reading'
import { awaitReceipt, type Expectation, expectInput } from './receipt'
import { asFunction } from './script'
import { dragAndDrop, perform } from './synthetic'
import { brief, deepActiveElement, describe, isSeen } from './tree'

type On<T = object> = { selector: Selector } & T

/** The element that the action under way is about. */
let subject: Element = document.documentElement

/** An action may remove its own element. */
const isStillThere = () => subject !== document.documentElement && subject.isConnected

function aimed(point?: Point) {
  return { point, zoom: devicePixelRatio, element: describe(subject) }
}

const DOM_FORMATS = { summary: reading.summary, tree: reading.tree, html: reading.html }

const steps = {
  page: () => ({
    url: location.href,
    title: document.title,
    width: innerWidth,
    height: innerHeight,
  }),
  resolveUrl({ url }: { url: string }) {
    try {
      return new URL(url, location.href).href
    } catch {
      throw new Problem('INVALID_INPUT', `${url} is no address`)
    }
  },
  count: ({ selector }: On) => findAll(selector).length,
  nearest: ({ selector }: On) => nearest(selector),
  state({ selector, text }: On<{ text?: string }>) {
    const element = findOne(selector)
    const wanted = text ?? undefined
    const [shown, joined] =
      wanted === undefined ? [] : [shownText(element, MAX_SHOWN_CHARS), element.textContent ?? '']
    const fits = (content = '') =>
      selector.exact ? collapse(content) === collapse(wanted ?? '') : content.includes(wanted ?? '')
    return {
      visible: isSeen(element),
      hasText: fits(shown) || fits(joined),
      text: brief(shown || joined || '', 300),
      element: describe(element),
    }
  },
  dom: ({ format, maxNodes }: { format: keyof typeof DOM_FORMATS; maxNodes?: number }) =>
    DOM_FORMATS[format](maxNodes ?? undefined),
  inspect: (_: unknown, { pageRevision }: Probe) => ({ revision: pageRevision(), ...reading.identified() }),
  query({
    selector,
    limit,
    visibleOnly,
    numbering,
  }: On<{ limit: number; visibleOnly: boolean; numbering: Numbering }>) {
    const matches = findAll(selector).map((element, index) => ({ element, index }))
    const wanted = matches.filter(
      ({ element, index }) => (selector.index ?? index) === index && (!visibleOnly || isSeen(element)),
    )
    const elements = wanted
      .slice(0, limit)
      .map(({ element, index }) => reading.listing(element, index, numbering))
    return { elements, totalMatches: matches.length, next: numbering.next }
  },
  outline(
    {
      selector,
      maxLines,
      numbering,
    }: {
      selector?: Selector
      maxLines: number
      numbering: Numbering
    },
    { isPasswordField }: Probe,
  ) {
    const root = selector ? findOne(selector) : (document.body ?? document.documentElement)
    return {
      ...outline(root, numbering, maxLines, isPasswordField),
      title: document.title,
      url: location.href,
      next: numbering.next,
    }
  },

  /** `expect` is the input that is about to come. */
  point({ selector, expect, checked }: On<{ expect: Expectation; checked?: boolean }>) {
    subject = findOne(selector)
    if (typeof checked === 'boolean') {
      subject = forms.controlOf(subject, forms.isCheckable)
      if (!forms.isCheckable(subject))
        throw impossible(`${describe(subject)} is no checkbox, radio button or switch`)
      if (forms.isChecked(subject) === checked) return aimed()
      if (!checked && subject.matches('[type=radio], [role=radio]'))
        throw impossible('a radio button cannot be unchecked; check another one')
    }
    const presses = expect.event !== 'pointermove'
    requireVisible(subject)
    if (presses) requireEnabled(subject)
    const point = aimAt(subject)
    expectInput(subject, { ...expect, target: presses ? subject : undefined })
    return aimed(point)
  },
  isChecked: () => (isStillThere() ? forms.isChecked(subject) : null),
  dragPath({ selector, to }: On<{ to: Selector }>) {
    subject = findOne(selector)
    const destination = findOne(to)
    requireEnabled(subject)
    aimAt(subject)
    const end = reachablePoint(destination) ?? aimAt(destination)
    const start = reachablePoint(subject)
    if (!start) throw notYet(`${describe(subject)} and ${describe(destination)} cannot both be in view`)
    const draggable = [...outward(subject)].find((outer) => (outer as HTMLElement).draggable)
    subject = draggable ?? subject
    if (!draggable) expectInput(subject, { event: 'pointerup', count: 1, target: subject })
    return { ...aimed(start), end, isDraggable: draggable !== undefined }
  },
  dragAndDrop({ from, to }: { from: Point; to: Point }, { act }: Probe) {
    if (!act('drag', () => dragAndDrop(subject, from, to)))
      throw impossible('the drag was refused, or nothing there takes a drop')
  },
  focus({ selector, keys }: { selector?: Selector; keys: number }) {
    subject = selector ? findOne(selector) : (deepActiveElement() ?? document.body)
    if (selector) {
      requireVisible(subject)
      requireEnabled(subject)
      ;(subject as HTMLElement).focus()
      if (![...outward(deepActiveElement())].includes(subject))
        throw notYet(`${describe(subject)} cannot take the focus`)
    }
    expectInput(subject, { event: 'keydown', count: keys })
    return aimed()
  },
  field({ selector, text, clear }: On<{ text: string; clear: boolean }>, { isPasswordField }: Probe) {
    subject = forms.prepareTyping(findOne(selector), text, clear)
    return {
      ...aimed(),
      before: forms.contentOf(subject),
      isSetWhole: forms.isSetWhole(subject),
      isSecret: isPasswordField(subject),
    }
  },
  expectKeys: ({ keys }: { keys: number }) =>
    expectInput(subject, { event: 'keyup', count: keys, field: deepActiveElement() ?? undefined }),
  setWhole: ({ text }: { text: string }) => forms.setWhole(subject, text),
  insertText: ({ text }: { text: string }) => subject.ownerDocument.execCommand('insertText', false, text),
  content: () => (isStillThere() ? forms.contentOf(subject) : null),
  choose({ selector, values }: On<{ values: string[] }>) {
    const { select, chosen } = forms.choose(findOne(selector), values)
    subject = select
    return { ...aimed(), values: chosen }
  },
  chosen: () =>
    isStillThere()
      ? Array.from((subject as HTMLSelectElement).selectedOptions, (option) => option.value)
      : null,
  fileInput({ selector, count }: On<{ count: number }>) {
    subject = forms.fileInput(findOne(selector), count)
    return aimed()
  },
  setFiles: ({ files }: { files: forms.Upload[] }) => forms.setFiles(subject as HTMLInputElement, files),
  scroll(
    { selector, dx, dy, x, y }: Partial<On> & Record<'dx' | 'dy' | 'x' | 'y', number | null>,
    { act }: Probe,
  ) {
    const element = selector
      ? visiblePartOf(findOne(selector))
      : (document.scrollingElement ?? document.documentElement)
    if (selector) requireVisible(element)
    const before = [element.scrollLeft, element.scrollTop].join()
    const isAbsolute = x !== null || y !== null
    act('scroll', () => {
      if (isAbsolute) element.scrollTo({ left: x ?? undefined, top: y ?? undefined, behavior: 'instant' })
      else if (dx || dy) element.scrollBy({ left: dx ?? 0, top: dy ?? 0, behavior: 'instant' })
      else element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' })
      // The action then waits for the frame in which the page hears of it.
      requestAnimationFrame(() => {})
    })
    if ((dx || dy) && before === [element.scrollLeft, element.scrollTop].join())
      throw impossible(`${selector ? describe(element) : 'the page'} cannot scroll further that way`)
    return dx || dy || isAbsolute
      ? { scrollX: element.scrollLeft, scrollY: element.scrollTop }
      : { scrollX, scrollY }
  },
  /** Where an element is in the viewport, or in the whole page if it does not fit. */
  frame({ selector }: On) {
    const element = visiblePartOf(findOne(selector))
    requireVisible(element)
    element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' })
    const { left, top, right, bottom } = element.getBoundingClientRect()
    const [start, end] = [toTop(element, { x: left, y: top }), toTop(element, { x: right, y: bottom })]
    const fullPage = start.x < -1 || start.y < -1 || end.x > innerWidth + 1 || end.y > innerHeight + 1
    const [x, y] = fullPage ? [start.x + scrollX, start.y + scrollY] : [start.x, start.y]
    return {
      fullPage,
      x,
      y,
      width: end.x - start.x,
      height: end.y - start.y,
      pageWidth: fullPage ? document.documentElement.scrollWidth : innerWidth,
    }
  },

  perform: ({ inputs }: { inputs: Input[] }) => performInTurn(inputs),
  receipt: awaitReceipt,
  firstPaint,
  nextPaint,
  rendering,
  asFunction: ({ script }: { script: string }) => asFunction(script),
}

/** Real events come in tasks of their own, and frameworks render in between. */
async function performInTurn(inputs: Input[]): Promise<void> {
  for (const input of inputs) {
    await new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel()
      port2.onmessage = resolve
      port1.postMessage(0)
    })
    perform(input)
  }
}

const driver = {
  /** Gives `{value}` or `{problem}`. */
  step(name: keyof typeof steps, args: Partial<On> | null, probe: Probe): unknown {
    try {
      const revision = args?.selector?.revision
      if (revision !== undefined && revision !== probe.pageRevision())
        throw impossible('the pageId is outdated: the window has navigated since it was inspected')
      const value: unknown = steps[name](args as never, probe)
      return value instanceof Promise ? value.then((settled) => ({ value: settled })) : { value }
    } catch (problem) {
      if (problem instanceof Problem) return { problem }
      throw problem
    }
  },
  async evaluate(script: () => Promise<unknown>, { act }: Probe) {
    return { value: toResult(await act('evaluate', script)) }
  },
  get subject() {
    return subject
  },
}

learnDomValues()
if (!('__crosspane_driver__' in window))
  Object.defineProperty(window, '__crosspane_driver__', { value: driver })
