// An app that is never idle: in a real window, and as records of any number.

import { Sender } from './sender'

/** Gives `main` an event at 60 Hz from the host, a poll, a clock and two buttons. */
export async function makeBusy(app) {
  await app.run('main', async () => {
    const add = (tag, fields) => document.body.appendChild(Object.assign(document.createElement(tag), fields))
    const [position, clock] = [add('p'), add('output')]
    await fixture.listen('position', ({ x }) => Object.assign(position, { textContent: x }))
    await fixture.listen('news', (news) => console.log(news.missing.field))
    let polls = 0
    setInterval(() => fixture.invoke('echo', { value: { cpu: Math.random(), poll: ++polls } }), 100)
    setInterval(() => Object.assign(clock, { textContent: new Date().toISOString() }), 300)
    const announce = (channel) => fixture.invoke('announce', { channel, payload: 'CHF' })
    add('button', {
      textContent: 'Save',
      onclick: async () => {
        await fixture.invoke('echo', { value: { cpu: 0.5, poll: 0 } })
        await announce('news')
      },
    })
    // On Tauri only a name that is in the app's Rust sources has a row, and the fixture has this one.
    add('button', { textContent: 'Misspell', onclick: () => announce('nwes') })
  })
  let x = 0
  const emit = () => app.fire('emit', { channel: 'position', payload: { x: x++, id: crypto.randomUUID() } })
  const timer = setInterval(emit, 16)
  app.socket.on('close', () => clearInterval(timer))
}

/** A window whose records are given as `[type, payload, cause]`, where `cause` counts back from the record. */
export async function recorder(project, name = 'main') {
  const sender = await Sender.join(project, name)
  return async (records) => {
    for (let start = 0; start < records.length; start += 1000) {
      const [part, first] = [records.slice(start, start + 1000), sender.next]
      const record = (number) => {
        const [name, payload, back] = part[number - first]
        return { name, payload, ts: Date.now(), cause: back && { n: number - back } }
      }
      await sender.send([sender.batch(part.length, record)])
    }
  }
}

let calls = 0

/** `back` counts from the request. */
export function call(channel, args, outcome = { result: null }, back = undefined) {
  const id = `call-${++calls}`
  return [
    ['ipc', { phase: 'req', kind: 'invoke', id, channel, args }, back],
    ['ipc', { phase: 'res', id, channel, ...outcome, durationMs: Math.random() * 9 }, 1],
  ]
}

export const log = (text, level = 'log', back = undefined) => ['console', { level, args: [text] }, back]
export const click = (name) => ['input', { kind: 'click', role: 'button', name }]
export const times = (count, records) => Array.from({ length: count }, (_, n) => records(n)).flat()

/** Five rows a round, of five kinds. */
export const noise = (rounds) =>
  times(rounds, (n) => [
    ['emit', { channel: 'position', payload: { x: Math.random() - 0.5, id: crypto.randomUUID() } }],
    ['deliver', { channel: 'position', payload: { x: n }, listeners: 1 }, 1],
    ...call('status', { n }, { result: { state: 'fine', load: n / 7 } }),
    log(`it is ${new Date(n * 1000).toISOString()}`),
  ])
