import { pino } from 'pino'
import { readArguments } from '../../../agent/harness/arguments.ts'
import { ToolError } from '../../../agent/harness/tool.ts'
import { parseConfig } from '../../../cli/config.ts'
import { wire } from '../../../cli/wiring.ts'
import { openTestStores } from '../../support/store.ts'
import { agentTurn, call, fail, request, say, times } from '../../support/traces.ts'

const HOUR = 3_600_000

/**
 * Turns 1 to 30 are of version 1, on 1 December. Turns 31 to 60 are of version 2, on the next day: their lookup is
 * slower, and from 49 on they loop. In turns 1 and 31 a refund fails.
 */
export function shopRequests() {
  const turn = (trace) => {
    const isLater = trace > 30
    const steps = [
      call('lookup', { order: trace }, { total: 20 * trace }, { ms: (isLater ? 900 : 300) + (trace % 30) }),
      ...(trace % 30 === 1 ? [fail('refund', { amount: 900 }, 'card expired')] : []),
      ...(trace > 48 ? times(8, () => call('search', { q: 'parcel' }, 'nothing found')) : []),
      say(`Order ${trace} is on its way.`),
    ]
    const start = (isLater ? 24 : 0) * HOUR + (trace % 30) * 60_000
    return agentTurn(steps, { trace, start, session: `chat-${trace}`, userId: `user-${trace % 7}` })
  }
  return [0, 1].map((day) =>
    request(
      times(30, (index) => turn(day * 30 + index + 1)),
      { 'service.version': `${day + 1}` },
    ),
  )
}

/** The real tools over a database in memory, called as the harness calls them. */
export async function openTools(requests = shopRequests(), config = parseConfig({})) {
  const tracehound = await wire({ stores: await openTestStores(), config, log: pino({ level: 'silent' }) })
  const { always, onDemand } = tracehound.toolkit
  const files = new Map<string, string>()

  async function send(body) {
    const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }
    const response = await tracehound.app.request('/api/import', init)
    if (!response.ok) throw new Error(await response.text())
    await tracehound.engine.drain()
  }
  for (const body of requests) await send(body)

  function prepare(name, given, { project = undefined, signal = new AbortController().signal } = {}) {
    const tool = [...always, ...onDemand].find((one) => one.name === name)
    const input = readArguments(tool.input, { id: '1', tool: name, arguments: JSON.stringify(given) }) as never
    const context = { signal, project, readFile: async (handle) => files.get(handle) ?? null }
    return { approval: () => tool.approval(input), run: () => tool.run(input, context) }
  }
  const run = async (name, given = {}, context = {}) => prepare(name, given, context).run()

  return {
    ...tracehound,
    files,
    send,
    prepare,
    run,
    value: async (name, given = {}, context = {}) => (await run(name, given, context)).value,
    /** The message and the hint of the `ToolError` that it must throw. */
    async refusal(name, given = {}, context = {}) {
      const error = await run(name, given, context).catch((thrown) => thrown)
      if (!(error instanceof ToolError)) throw new Error(`No ToolError, but ${error.stack ?? JSON.stringify(error)}`)
      return `${error.message}\n${error.hint}`
    },
  }
}
