// Lines that stand for several rows. The daemon says which belong together, by their `key`.

import type { Events } from '../api'

export type Listed = Events['events'][number]

export const rowCount = (lines: Listed[]) =>
  lines.reduce((sum, { repeats }) => sum + (repeats?.count ?? 1), 0)

/** The oldest row that the lines stand for. Causes come first, so it need not be in the first. */
export const leastSeq = (lines: Listed[]) =>
  Math.min(...lines.map(({ seq, repeats }) => repeats?.first ?? seq))
export const greatestSeq = (lines: Listed[]) => Math.max(...lines.map(({ seq }) => seq))

/** `shown`, standing for the rows of `other` too. */
export function merged<Line extends Listed>(shown: Line, { repeats: other }: Listed): Line {
  const own = shown.repeats
  if (!own || !other) return shown
  const [first, last] = [Math.min(own.first, other.first), Math.max(own.last, other.last)]
  return { ...shown, repeats: { ...own, count: own.count + other.count, first, last } }
}

/** Makes one line of those with one key, except of the row `apart`. */
export function joined(all: Listed[], apart?: number): Listed[] {
  const lines: (Listed | undefined)[] = []
  const places = new Map<string | undefined, number>()
  let lastSingle = -1
  for (const next of all) {
    const key = next.seq === apart ? undefined : next.repeats?.key
    const place = places.get(key) ?? -1
    const known = lines[place]
    const line = !known ? next : known.seq > next.seq ? merged(known, next) : merged(next, known)
    // Lines that count up side by side keep their order, or nobody could read or click them.
    if (known) lines[place] = place > lastSingle ? line : undefined
    if (lines[place]) continue
    if (key === undefined) lastSingle = lines.length
    else places.set(key, lines.length)
    lines.push(line)
  }
  return lines.filter((line) => line !== undefined)
}
