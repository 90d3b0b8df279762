// What the main process throws and rejects, with nobody to handle it.

import { describeRejection, describeThrown } from '@page/capture/thrown'
import { apply } from '@page/natives'
import { observe } from '@page/probe/hook'
import { causeOfException, causes } from './causes'
import type { Hub } from './hub'

export function captureErrors(hub: Hub): void {
  // A monitor, so that the app's handlers and Electron's dialog do what they did before.
  process.on('uncaughtExceptionMonitor', (error) =>
    observe(() =>
      causes.run(causeOfException(error), () =>
        hub.record('crash', { kind: 'exception', ...describeThrown(error) }),
      ),
    ),
  )
  // A listener would silence Node's warning.
  process.emit = new Proxy(process.emit, {
    apply(emit, self, args) {
      if (args[0] === 'unhandledRejection') observe(() => hub.record('error', describeRejection(args[1])))
      return apply(emit, self, args)
    },
  })
}
