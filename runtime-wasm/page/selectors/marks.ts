// What an app's author wrote on an element to tell it from others, as opposed to what a framework
// generates or a style sheet needs.

/** Counters, hashes, and the ids of React, Radix, MUI, Headless UI and their like. */
const GENERATED =
  /[:«»]|\d{3}|^_r_|^(radix|headlessui|mui|react-(aria|select)|rc[-_]|el-id|mantine|reka|bits|base-ui|cdk|mat|downshift|input|v|pv_id|svelte|css|sc|jsx)[-_].*\d|\d[a-z]+\d|[a-z]\d+[a-z]+[A-Z\d]|^[^a-z]*$/
/** The utilities of Tailwind and Bootstrap, by their first word. */
const UTILITY =
  /[^\w-]|^-|^([mp][trblxyse]?|[whzd]|min|max|size|gap|space|inset|top|right|bottom|left|flex|grid|col|row|order|basis|grow|shrink|items|justify|content|self|place|align|text|font|leading|tracking|line|list|whitespace|break|bg|from|via|to|border|divide|ring|outline|rounded|shadow|opacity|overflow|object|cursor|select|pointer|transition|duration|ease|delay|animate|transform|scale|rotate|translate|fill|stroke|backdrop|aspect|inline|sr)-|^(flex|grid|block|inline|contents|hidden|relative|absolute|fixed|sticky|static|container|border|rounded|shadow|grow|shrink|truncate|italic|underline|uppercase|capitalize|transition|group|peer|antialiased)$/
/** These come and go, some as soon as the pointer does. */
const STATE =
  /^(is|has|ng)-|(active|selected|checked|disabled|open|show|hover|focus|loading|current|visible)/i
const NAMING_ATTRIBUTES =
  'data-test data-test-id data-cy data-qa name data-action data-command data-name data-id data-value aria-label title alt for href data-icon'.split(
    ' ',
  )
const MAX_MARK_CHARS = 60

export function isHandWritten(mark: string | null): mark is string {
  return mark !== null && mark.length <= MAX_MARK_CHARS && !GENERATED.test(mark) && mark.trim() !== ''
}

function classesOf(element: Element): string[] {
  return element.getAttribute('class')?.trim().split(/\s+/, 12) ?? []
}

function isTelling(name: string): boolean {
  return isHandWritten(name) && !UTILITY.test(name) && !STATE.test(name) && !/^(css|sc)-|^_/.test(name)
}

export function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replace(/[\n\r\f]/g, (gap) => `\\${gap.charCodeAt(0).toString(16)} `)}"`
}

/** CSS for its hand-written test id, id and attributes, best first. */
export function namesOf(element: Element): string[] {
  const has = (name: string) => {
    const value = element.getAttribute(name)
    // A query may hold a secret.
    return isHandWritten(value) && !value.includes('?') ? [`[${name}=${quoted(value)}]`] : []
  }
  const id = element.getAttribute('id')
  const isOneOfAGroup = element.matches('input[type=radio i], input[type=checkbox i], button')
  const [group = '', value] = [has('name')[0], isOneOfAGroup ? has('value')[0] : undefined]
  const attributes = [
    ...(value ? [group + value] : []),
    ...NAMING_ATTRIBUTES.flatMap(has),
    ...(element.matches('input, [type=submit i]') ? has('type') : []),
  ]
  return [
    ...has('data-testid'),
    ...(isHandWritten(id) ? [`#${CSS.escape(id)}`] : []),
    ...attributes.map((attribute) => CSS.escape(element.localName) + attribute),
  ]
}

/** CSS for the classes that say what it is. The last class is commonly the most particular. */
export function kindsOf(element: Element): string[] {
  return classesOf(element)
    .filter(isTelling)
    .map((name) => `.${CSS.escape(name)}`)
    .reverse()
}

/** `<p#note>`, `<div role=alert>`, `<li.todo>`: the tag, with the one mark that tells most. */
export function tagOf(element: Element): string {
  const [id, testid, role] = ['id', 'data-testid', 'role'].map((name) => element.getAttribute(name))
  const classes = classesOf(element)
  // Among utilities, a class that is not known as one most likely is one too.
  const kind = classes.some((name) => UTILITY.test(name)) ? undefined : classes.find(isTelling)
  const marks = [
    isHandWritten(id ?? null) && `#${id}`,
    testid && ` data-testid=${testid}`,
    role && ` role=${role}`,
    kind && `.${kind}`,
  ]
  return `<${element.localName}${(marks.find(Boolean) || '').slice(0, MAX_MARK_CHARS)}>`
}
