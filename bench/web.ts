// Measures how fast the trace view opens and scrolls, against a small turn in the same run. docs/web.md has the figures.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pino } from 'pino'
import type { Page } from 'playwright-core'
import { withClient } from '../cli/client.ts'
import { parseConfig } from '../cli/config.ts'
import { startServer } from '../cli/server.ts'
import { printTable } from '../cli/terminal.ts'
import { launchChromium } from '../test/web/chromium.ts'

const RUNS = 5
const SCROLL = { frames: 120, pixels: 100 }

const idOf = (number: number, digits: number): string => number.toString(16).padStart(digits, '0')

/** An agent span over `calls` pairs of a model call and a tool call, as OTLP/JSON. */
function turnOf(trace: number, calls: number, resultOf: (index: number) => string): string {
  const spanOf = (id: number, from: number, to: number, attributes: Record<string, string>): object => ({
    traceId: idOf(trace, 32),
    spanId: idOf(id, 16),
    parentSpanId: id > 1 ? idOf(1, 16) : '',
    name: attributes['gen_ai.operation.name'],
    startTimeUnixNano: `${1_790_000_000_000 + from}000000`,
    endTimeUnixNano: `${1_790_000_000_000 + to}000000`,
    attributes: Object.entries(attributes).map(([key, stringValue]) => ({ key, value: { stringValue } })),
  })
  const steps = Array.from({ length: calls }, (_, index) => [
    spanOf(2 * index + 2, index * 100, index * 100 + 70, {
      'gen_ai.operation.name': 'chat',
      'gen_ai.request.model': 'gpt-4o',
      'gen_ai.output.messages': JSON.stringify([
        { role: 'assistant', parts: [{ type: 'text', content: `Reading page ${index}.` }] },
      ]),
    }),
    spanOf(2 * index + 3, index * 100 + 70, index * 100 + 100, {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': 'read_page',
      'gen_ai.tool.call.arguments': JSON.stringify({ page: index }),
      'gen_ai.tool.call.result': resultOf(index),
    }),
  ])
  const spans = [spanOf(1, 0, calls * 100, { 'gen_ai.operation.name': 'invoke_agent' }), ...steps.flat()]
  return JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] })
}

const pageText = (index: number): string => `Page ${index}. ${'Some words of it. '.repeat(55)}`
const rows = Array.from({ length: 50_000 }, (_, id) => ({ id, name: `Item ${id}`.padEnd(80, '.') }))
const TURNS = [
  turnOf(1, 5, pageText),
  turnOf(2, 5000, pageText),
  turnOf(3, 1, () => JSON.stringify(rows)),
  turnOf(4, 1, () => 'A line of a log. '.repeat(300_000)),
]

/** Each is open once `shows` is in the page. The first is the baseline. */
const CASES = [
  { name: '11 spans', trace: 1, query: '', shows: '[data-tool]', scrolls: null },
  { name: '10,001 spans, transcript', trace: 2, query: '', shows: '[data-tool]', scrolls: '.transcript' },
  { name: '10,001 spans, tree', trace: 2, query: '?view=tree', shows: '.span-row', scrolls: '.span-tree' },
  {
    name: '5 MB of JSON',
    trace: 3,
    query: `?span=${idOf(3, 16)}`,
    shows: '[role=tree][aria-label=Result] .json-row',
    scrolls: '[role=tree][aria-label=Result]',
  },
  {
    name: '5 MB of text',
    trace: 4,
    query: `?span=${idOf(3, 16)}`,
    shows: '[aria-label=Result] .text-block',
    scrolls: '[aria-label=Result]',
  },
]

function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))] ?? Number.NaN
}

/** From the start of the navigation until the frame after the content came. */
function watchFor(selector: string): string {
  return `window.opened = new Promise((resolve) => {
    const look = () => requestAnimationFrame(document.querySelector(${JSON.stringify(selector)}) ? () => resolve(performance.now()) : look)
    look()
  })`
}

function frameTimes(page: Page, selector: string): Promise<number[]> {
  return page.evaluate(`(async () => {
    const [list, times] = [document.querySelector(${JSON.stringify(selector)}), []]
    for (let last = await new Promise(requestAnimationFrame); times.length < ${SCROLL.frames}; ) {
      list.scrollTop += ${SCROLL.pixels}
      const now = await new Promise(requestAnimationFrame)
      times.push(now - last)
      last = now
    }
    return times
  })()`)
}

const data = mkdtempSync(join(tmpdir(), 'tracehound-'))
const server = await startServer({
  host: '127.0.0.1',
  port: 0,
  grpcPort: 0,
  data,
  config: parseConfig({}),
  log: pino({ level: 'error' }),
})
const browser = await launchChromium()
try {
  for (const body of TURNS) {
    const response = await fetch(`${server.url}/api/import`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
    })
    if (!response.ok) throw new Error(await response.text())
  }
  await withClient({ server: server.url, data }, { create: false }, (client) => client.settle())

  const context = await browser.newContext({ viewport: { width: 1440, height: 900 } })
  const table = [['Turn', 'Opens in', 'Against the first', 'Median frame', '95th percentile']]
  let baseline: number | undefined
  for (const { name, trace, query, shows, scrolls } of CASES) {
    const page = await context.newPage()
    await page.addInitScript(watchFor(shows))
    const times: number[] = []
    for (let run = 0; run < RUNS; run++) {
      await page.goto(`${server.url}/turns/${idOf(trace, 32)}${query}`)
      times.push(await page.evaluate<number>('opened'))
    }
    const opens = quantile(times, 0.5)
    baseline ??= opens
    const frames = scrolls ? await frameTimes(page, scrolls) : null
    const frame = (share: number): string => (frames ? `${quantile(frames, share).toFixed(0)} ms` : '')
    table.push([name, `${opens.toFixed(0)} ms`, `${(opens / baseline).toFixed(1)}x`, frame(0.5), frame(0.95)])
    await page.close()
  }
  printTable(table, [false, true, true, true, true])
} finally {
  await browser.close()
  await server.close()
  rmSync(data, { recursive: true })
}
