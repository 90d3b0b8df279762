// Input as dispatched events, for a host that cannot send real input. An untrusted event has no
// default action, so the common ones are carried out here.

import { takesText } from '../accessible'
import { allElements } from '../selectors/match'
import { isVisible, outward, viewOf } from '../shown'
import type { Input, Point } from '../wire'
import { hitAt } from './aim'
import { deepActiveElement } from './tree'

const FOCUSABLE = 'a[href], button, input, select, textarea, summary, [tabindex], [contenteditable]'
const BUTTONS = { left: [0, 1], middle: [1, 4], right: [2, 2] } as const

let hovered: Element | undefined
let pressed: Element | undefined
let suppressesMouse = false

export function perform(input: Input): void {
  if (input.type === 'key') key(input)
  else if (input.type === 'move') move(input.at, input.dragging)
  else press(input)
}

function fire(element: Element, type: string, point: Point, init: PointerEventInit = {}): boolean {
  const view = viewOf(element)
  const bubbles = !/enter|leave/.test(type)
  const fields = {
    bubbles,
    cancelable: bubbles,
    composed: true,
    view,
    clientX: point.x,
    clientY: point.y,
    pointerId: 1,
    pointerType: 'mouse',
    isPrimary: true,
    ...init,
  }
  return element.dispatchEvent(
    type.startsWith('pointer') ? new view.PointerEvent(type, fields) : new view.MouseEvent(type, fields),
  )
}

function move(at: Point, dragging: boolean): void {
  const hit = hitAt(at)
  if (!hit) return
  const { element, point } = hit
  const [from, to] = [[...outward(hovered ?? null)], [...outward(element)]]
  const buttons = Number(dragging)
  for (const device of hovered === element ? [] : ['pointer', 'mouse']) {
    if (hovered) fire(hovered, `${device}out`, point, { buttons, relatedTarget: element })
    for (const left of from.filter((outer) => !to.includes(outer)))
      fire(left, `${device}leave`, point, { buttons })
    fire(element, `${device}over`, point, { buttons, relatedTarget: hovered })
    for (const entered of to.filter((outer) => !from.includes(outer)).reverse())
      fire(entered, `${device}enter`, point, { buttons })
  }
  hovered = element
  for (const device of ['pointer', 'mouse']) fire(element, `${device}move`, point, { buttons })
}

function press({ at, down, button: name, count }: Input & { type: 'button' }): void {
  const hit = hitAt(at)
  if (!hit) return
  const { element, point } = hit
  const [button, held] = BUTTONS[name]
  const init = { button, buttons: down ? held : 0, detail: count }
  if (down) {
    pressed = element
    suppressesMouse = !fire(element, 'pointerdown', point, { ...init, pressure: 0.5 })
    if (!suppressesMouse && fire(element, 'mousedown', point, init)) {
      const focusable = [...outward(element)].find((outer) => outer.matches(FOCUSABLE)) as
        | HTMLElement
        | undefined
      if (focusable) focusable.focus()
      else (deepActiveElement() as HTMLElement | null)?.blur()
    }
    if (name === 'right') fire(element, 'contextmenu', point, init)
    return
  }
  fire(element, 'pointerup', point, init)
  if (!suppressesMouse) fire(element, 'mouseup', point, init)
  const around = [...outward(pressed ?? null)]
  const common = [...outward(element)].find((outer) => around.includes(outer))
  if (common) fire(common, name === 'left' ? 'click' : 'auxclick', point, init)
  if (common && name === 'left' && count === 2) fire(common, 'dblclick', point, init)
}

function key({ down, key: { key, code, keyCode }, modifiers }: Input & { type: 'key' }): void {
  const element = (deepActiveElement() ?? document.body) as HTMLElement
  const { alt: altKey, control: ctrlKey, meta: metaKey, shift: shiftKey } = modifiers
  const init = {
    bubbles: true,
    cancelable: true,
    composed: true,
    key,
    code,
    keyCode,
    which: keyCode,
    altKey,
    ctrlKey,
    metaKey,
    shiftKey,
  }
  const fire = (type: string) => element.dispatchEvent(new (viewOf(element).KeyboardEvent)(type, init))
  if (!fire(down ? 'keydown' : 'keyup')) return
  const edit = (command: string, text?: string) => element.ownerDocument.execCommand(command, false, text)
  const isButton = element.matches('button, summary, input') && !takesText(element)
  if (!down) return void (key === ' ' && isButton && element.click())
  if (ctrlKey || metaKey) return void (key === 'a' && edit('selectAll'))
  if (([...key].length === 1 || key === 'Enter') && !fire('keypress')) return

  if (key === 'Tab') moveFocus(element, shiftKey ? -1 : 1)
  else if (key === 'Enter' && element.localName === 'input' && takesText(element))
    submit((element as HTMLInputElement).form)
  else if (key === 'Enter' && (isButton || element.matches('a[href]'))) element.click()
  else if (!takesText(element)) return
  else if (key === 'Enter') edit(element.isContentEditable ? 'insertParagraph' : 'insertLineBreak')
  else if (key === 'Backspace' || key === 'Delete') edit(key === 'Delete' ? 'forwardDelete' : 'delete')
  else if (/^(Arrow(Left|Right)|Home|End)$/.test(key)) {
    viewOf(element)
      .getSelection()
      ?.modify(
        shiftKey ? 'extend' : 'move',
        /Left|Home/.test(key) ? 'backward' : 'forward',
        key.startsWith('Arrow') ? 'character' : 'lineboundary',
      )
  } else if ([...key].length === 1) edit('insertText', key)
}

function submit(form: HTMLFormElement | null): void {
  const button = form?.querySelector<HTMLElement>('button:not([type]), [type=submit]')
  if (button) button.click()
  else form?.requestSubmit()
}

function moveFocus(from: Element, step: number): void {
  const stops = allElements().filter(
    (element) =>
      element.matches(FOCUSABLE) && !element.matches(':disabled, [tabindex^="-"]') && isVisible(element),
  )
  const next = stops.at((stops.indexOf(from) + step) % stops.length) as HTMLElement | undefined
  next?.focus()
}

/** HTML drag and drop. Real input would hand the drag to the desktop, which follows the user's pointer. */
export function dragAndDrop(source: Element, from: Point, to: Point): boolean {
  const dataTransfer = new DataTransfer()
  const fire = (element: Element | undefined, type: string, { x, y }: Point) =>
    element?.dispatchEvent(
      new DragEvent(type, {
        bubbles: true,
        cancelable: true,
        composed: true,
        clientX: x,
        clientY: y,
        dataTransfer,
      }),
    )
  if (!fire(source, 'dragstart', from)) return false
  fire(source, 'drag', from)
  const target = hitAt(to)?.element
  fire(target, 'dragenter', to)
  const isAccepted = fire(target, 'dragover', to) === false
  fire(target, isAccepted ? 'drop' : 'dragleave', to)
  fire(source, 'dragend', to)
  return isAccepted
}
