// Whether a person could use an element now, and where to point.

import { frameDocument, frameOf, isVisible, outward, styleOf } from '../shown'
import { labelledBy, standInsOf, TAKES_CLICKS, visiblePartOf, wrapperOf } from '../stand-ins'
import type { Point } from '../wire'
import { notYet } from './problem'
import { describe, isSeen } from './tree'

const CONTROLS = 'button, a[href], label, summary, [role=button], [role=link]'
/** A link may take up the middle of a label. */
const ACROSS_A_STAND_IN = [0.5, 0.05, 0.95, 0.25, 0.75]

export function requireVisible(element: Element): void {
  if (!isSeen(element)) throw notYet(`${describe(element)} is not visible`)
}

export function requireEnabled(element: Element): void {
  const control = element.closest('label')?.control ?? element
  const disabled = [control, ...outward(element)].find((outer) =>
    outer.matches(':disabled:not(fieldset, optgroup), [aria-disabled=true]'),
  )
  if (disabled) throw notYet(`${describe(disabled)} is disabled`)
}

/** From a document's own viewport to the top page's. */
export function toTop(element: Element, point: Point): Point {
  const frame = frameOf(element)
  if (!frame) return point
  const { origin, scale } = frameGeometry(frame)
  return toTop(frame, { x: origin.x + point.x * scale, y: origin.y + point.y * scale })
}

function frameGeometry(frame: Element): { origin: Point; scale: number } {
  const box = frame.getBoundingClientRect()
  const scale = box.width / ((frame as HTMLElement).offsetWidth || 1)
  const { paddingLeft, paddingTop } = styleOf(frame)
  const origin = {
    x: box.left + (frame.clientLeft + Number.parseFloat(paddingLeft)) * scale,
    y: box.top + (frame.clientTop + Number.parseFloat(paddingTop)) * scale,
  }
  return { origin, scale }
}

/** What is at a point of the top page, and that point in its own document. */
export function hitAt(point: Point, page = document): { element: Element; point: Point } | undefined {
  let element = page.elementFromPoint(point.x, point.y)
  while (element?.shadowRoot) {
    const inner = element.shadowRoot.elementFromPoint(point.x, point.y)
    if (!inner || inner === element) break
    element = inner
  }
  const framed = element && frameDocument(element)
  if (!element || !framed) return element ? { element, point } : undefined
  const { origin, scale } = frameGeometry(element)
  return (
    hitAt({ x: (point.x - origin.x) / scale, y: (point.y - origin.y) / scale }, framed) ?? { element, point }
  )
}

/** Whether pointing at `hit` is pointing at `target`. */
export function counts(hit: Element, target: Element): boolean {
  const around = [...outward(hit)]
  // A control answers for its parts.
  if (around.includes(target) || around.includes(target.closest(`:is(${CONTROLS}):not(label)`) as Element))
    return true
  const isPartOf = (outer: Element | null | undefined) =>
    Boolean(outer && around.includes(outer)) &&
    !around.slice(0, around.indexOf(outer as Element)).some((inner) => inner.matches(TAKES_CLICKS))
  // A label answers for its control, and a box's wrapper for the box, if a drawing is all that was hit.
  return (
    isPartOf(around.find((outer) => labelledBy(outer) === target)) ||
    (isPartOf(wrapperOf(target)) && (!hit.textContent?.trim() || standInsOf(target).some(isPartOf))) ||
    (!target.matches(TAKES_CLICKS) && around.includes(target.closest('label') as Element))
  )
}

function isMoving(element: Element): boolean {
  const around = new Set(outward(element))
  return element.ownerDocument.getAnimations().some(({ playState, effect }) => {
    const keyframes = effect as KeyframeEffect | null
    // One that never ends is part of the element's look.
    return (
      playState === 'running' &&
      around.has(keyframes?.target as Element) &&
      keyframes?.getComputedTiming().endTime !== Number.POSITIVE_INFINITY
    )
  })
}

/** On each part of the element that is in view, the point that is `share` of the way across. */
function pointsOf(element: Element, share = 0.5): Point[] {
  const range = element.ownerDocument.createRange()
  range.selectNodeContents(element)
  const boxes = styleOf(element).display === 'contents' ? range.getClientRects() : element.getClientRects()
  const { innerWidth, innerHeight } = element.ownerDocument.defaultView ?? window
  return Array.from(boxes)
    .slice(0, 10)
    .flatMap((box) => {
      const [left, top, right, bottom] = [
        Math.max(box.left, 0),
        Math.max(box.top, 0),
        Math.min(box.right, innerWidth),
        Math.min(box.bottom, innerHeight),
      ]
      return right > left && bottom > top
        ? [toTop(element, { x: left + (right - left) * share, y: (top + bottom) / 2 })]
        : []
    })
}

/** A point of `part` at which `element` takes the pointer. */
export function reachablePoint(element: Element, part = visiblePartOf(element)): Point | undefined {
  const shares = part === element ? [0.5] : ACROSS_A_STAND_IN
  return shares
    .flatMap((share) => pointsOf(part, share))
    .find((point) => {
      const hit = hitAt(point)
      return hit && counts(hit.element, element)
    })
}

/** Scrolls to the element if need be, and gives a point at which it, or a stand-in, takes the pointer. */
export function aimAt(element: Element): Point {
  requireVisible(element)
  const standIns = standInsOf(element)
  // One pixel is what remains of an input that is there only for screen readers.
  const isSpeck = element.getBoundingClientRect().width <= 1
  const parts = standIns.length > 0 && (isSpeck || !isVisible(element)) ? standIns : [element, ...standIns]
  let problem: unknown
  for (const part of parts) {
    try {
      return aimThrough(part, element)
    } catch (inTheWay) {
      problem = inTheWay
    }
  }
  throw problem
}

function aimThrough(element: Element, target: Element): Point {
  if (!document.hidden && isMoving(element)) throw notYet(`${describe(element)} is still moving`)
  // Something sticky may cover one place and not another.
  for (const block of [undefined, 'center', 'end', 'start'] as const) {
    if (block) element.scrollIntoView({ block, inline: 'center', behavior: 'instant' })
    const point = reachablePoint(target, element)
    if (point) return point
  }
  const [point] = pointsOf(element)
  const cover = point && hitAt(point)?.element
  if (!cover) throw notYet(`${describe(element)} is outside the window and cannot be scrolled to`)
  if (styleOf(element).pointerEvents === 'none')
    throw notYet(`${describe(element)} ignores the pointer (pointer-events: none)`)
  throw notYet(`${describe(element)} is covered by ${describe(cover)}`)
}

/** For input that needs no pointer. A field's own wrapper, label or placeholder is no cover. */
export function requireUncovered(field: Element): void {
  try {
    aimAt(field)
  } catch (problem) {
    const [point] = pointsOf(visiblePartOf(field))
    const cover = point && hitAt(point)?.element
    const wrapper = field.parentElement?.matches('body, form') ? undefined : field.parentElement
    if (cover && ![...outward(field)].includes(cover) && !wrapper?.contains(cover)) throw problem
  }
}
