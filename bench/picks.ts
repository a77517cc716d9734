// Measures whether the turns that code picks for a reason went wrong more often than any. See docs/accuracy.md.

import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import type { AddressInfo } from 'node:net'
import { join, resolve } from 'node:path'
import { serve } from '@hono/node-server'
import { type Choice, pickAmong } from '../agent/investigator/picks.ts'
import { type Config, parseConfig } from '../cli/config.ts'
import { openInMemory } from '../cli/data-folder.ts'
import { readInputs } from '../cli/inputs.ts'
import { createLog } from '../cli/log.ts'
import { print, printTable, warn } from '../cli/terminal.ts'
import { type Tracehound, wire } from '../cli/wiring.ts'
import { sendWeek } from '../examples/simulation/week.ts'
import { BUILTIN_RULES } from '../rules/builtin/index.ts'
import { chanceOfExcess, type Proportion, wilsonBound, Z_95 } from '../rules/issues/statistics.ts'
import type { TurnFeatures } from '../store/features.ts'
import { groupBy } from '../store/group.ts'

const COUNT = 30
const SEEDS = 10

/** Fills the store, and gives the ids of the turns that went wrong. */
type Load = (tracehound: Tracehound) => Promise<string[]>

const loadTau =
  (folder: string): Load =>
  async ({ telemetry }) => {
    const files = readdirSync(folder).filter((name) => name.includes('.otlp.'))
    await readInputs(
      files.map((name) => join(folder, name)),
      (spans) => telemetry.append(spans.map((span) => ({ span, imported: true }))),
    )
    return readFileSync(join(folder, 'labels.jsonl'), 'utf8')
      .split('\n')
      .filter((line) => line.trim())
      .map((line): { trace_id: string; reward: number } => JSON.parse(line))
      .filter(({ reward }) => reward !== 1)
      .map((run) => run.trace_id)
  }

const loadDemo: Load = async ({ app }) => {
  const server = serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 })
  await once(server, 'listening')
  try {
    const { turns } = await sendWeek(
      `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      Date.UTC(2026, 0, 12),
    )
    return turns.filter(({ healthy }) => !healthy).map(({ traceId }) => traceId)
  } finally {
    server.close()
  }
}

async function measure(title: string, load: Load, config: Config): Promise<void> {
  const tracehound = await wire({ stores: await openInMemory(), config, log: createLog() })
  try {
    const failed = new Set(await load(tracehound))
    await tracehound.engine.drain()
    const { reads, history } = tracehound.telemetry
    for (const { project, turns: limit } of await reads.projects())
      await report(title, await history.features({ project, limit, arrivedAfter: 0 }), failed)
  } finally {
    await tracehound.close()
  }
}

async function report(title: string, turns: TurnFeatures[], failed: Set<string>): Promise<void> {
  // The random share takes a suspect turn now and then, so each counts once if any seed picks it for its reason.
  const picked = new Map<string, Choice>()
  const leads = new Map<string, Choice>()
  for (let seed = 0; seed < SEEDS; seed++) {
    const picks = await pickAmong(turns, {
      arrivedAfter: 0,
      except: new Set(),
      count: COUNT,
      watches: [],
      seed: `${seed}`,
    })
    for (const choice of picks.toRead)
      if (choice.picked !== 'random' && !picked.has(choice.turnId)) picked.set(choice.turnId, choice)
    for (const choice of picks.leads) leads.set(choice.turnId, choice)
  }

  const rateOf = (some: { turnId: string }[]): Proportion => ({
    hits: some.filter(({ turnId }) => failed.has(turnId)).length,
    total: some.length,
  })
  const unflagged = turns.filter((turn) => !turn.flagged)
  const byReason = (choices: Map<string, Choice>): [string, Choice[]][] =>
    [...groupBy(choices.values(), (choice) => `  ${choice.picked}`)].sort()
  const rows: [string, { turnId: string }[]][] = [
    ['all unflagged turns', unflagged],
    ['picked for a reason', [...picked.values()]],
    ...byReason(picked),
    ['leads', [...leads.values()]],
    ...byReason(leads),
  ]
  print(`${title}: ${turns.length} turns\n`)
  printTable(
    [['', 'turns', 'failed', 'share', '95% interval'], ...rows.map(([name, some]) => [name, ...cellsOf(rateOf(some))])],
    [false, true, true, true, true],
  )
  const chance = chanceOfExcess(
    rateOf([...picked.values()]),
    rateOf(unflagged.filter(({ turnId }) => !picked.has(turnId))),
  )
  print(`\nAs many random picks would do as well with p = ${chance.toPrecision(2)}\n`)
}

function cellsOf(rate: Proportion): string[] {
  const percent = (share: number): string => `${Math.max(0, share * 100).toFixed(1)}%`
  const interval = [-Z_95, Z_95].map((z) => percent(wilsonBound(rate, z))).join(' to ')
  return [
    String(rate.total),
    String(rate.hits),
    ...(rate.total > 0 ? [percent(rate.hits / rate.total), interval] : ['', '']),
  ]
}

// npm runs scripts in the package's folder, and says where it was called from.
const tau = resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? '.', 'tau')
if (existsSync(join(tau, 'labels.jsonl'))) {
  await measure('tau/', loadTau(tau), parseConfig({}))
  await measure('The demo', loadDemo, parseConfig({}))
  const rules = Object.fromEntries(BUILTIN_RULES.map(({ id }) => [id, { enabled: false }]))
  await measure('The demo, with every rule off', loadDemo, parseConfig({ rules }))
} else {
  warn('Usage: npm run bench:picks -- FOLDER\nThe folder holds tau/, as docs/accuracy.md describes.')
  process.exitCode = 2
}
