import { Cause, runWith, wokenBy } from '../cause/context'
import { noteDriven } from '../cause/driven'
import { listen, now } from '../natives'
import { callSite } from '../probe/call-site'
import { record } from '../probe/record'

const SCROLL_EVENT_MS = 500

/** Runs what an agent asked for as a root cause. Its row is written only if it has an effect. */
export function runAsAction<T>(kind: string, work: () => T): T {
  const ts = now()
  const cause = new Cause(() => record('input', { kind }, { cause: null, ts }).ref)
  if (kind === 'evaluate' || kind === 'invoke') noteDriven(cause, callSite(runAsAction))
  // The engine announces a scroll with its next frame.
  if (kind === 'scroll') {
    const signal = AbortSignal.timeout(SCROLL_EVENT_MS)
    listen(window, 'scroll', (event) => wokenBy(event, cause), { capture: true, once: true, signal })
  }
  return runWith(cause, work, undefined, []) as T
}
