// Measures the loop rules on real agent runs. docs/accuracy.md has the method and the data.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { scanPaths } from '../cli/commands/scan.ts'
import { parseConfig } from '../cli/config.ts'
import { readInputs } from '../cli/inputs.ts'
import { print, printTable, warn } from '../cli/terminal.ts'
import { assembleTurn } from '../collector/assembly/turn.ts'
import { type Finding, isAtLeast } from '../store/finding.ts'
import { groupBy } from '../store/group.ts'
import { canonicalText } from '../store/json.ts'
import type { Span } from '../store/span.ts'
import type { ToolCall } from '../store/turn.ts'

const LOOP_RULES = ['tool-loop', 'error-retry', 'repeated-call']
const TARGETS = { precision: 0.85, noise: 0.05 }

/** A tool call and the one before it. */
type Pair = { turnId: string; before: ToolCall; call: ToolCall }

const traceFiles = (folder: string): string[] =>
  readdirSync(folder)
    .filter((name) => name.includes('.otlp.'))
    .map((name) => join(folder, name))

function readLines<Line>(path: string): Line[] {
  return readFileSync(path, 'utf8')
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => JSON.parse(line))
}

async function pairsIn(folder: string): Promise<Pair[]> {
  const batches: Span[][] = []
  await readInputs(traceFiles(folder), async (batch) => batches.push(batch))
  const spans = batches.flat()
  return [...groupBy(spans, (span) => span.traceId).values()].flatMap((ofTurn) => {
    const { turnId, toolCalls } = assembleTurn({ spans: ofTurn, quiet: true }, () => null)
    return toolCalls.flatMap((call, index) => {
      const before = toolCalls[index - 1]
      return before ? { turnId, before, call } : []
    })
  })
}

function score(
  predicted: Pair[],
  labelled: Set<string>,
): Record<'precision' | 'recall' | 'f1' | 'right' | 'predicted', number> {
  const right = predicted.filter(({ turnId, call }) => labelled.has(`${turnId} ${call.spanId}`)).length
  return {
    right,
    predicted: predicted.length,
    precision: right / predicted.length,
    recall: right / labelled.size,
    f1: (2 * right) / (predicted.length + labelled.size),
  }
}

async function measure(root: string): Promise<boolean> {
  const [repetition, tau] = [join(root, 'repetition'), join(root, 'tau')]
  const { findings } = await scanPaths([...traceFiles(repetition), ...traceFiles(tau)], parseConfig({}))
  const loops = groupBy(
    findings.filter(({ rule }) => LOOP_RULES.includes(rule)),
    (finding) => finding.turnId,
  )

  const labels = readLines<{ trace_id: string; span_id: string }>(join(repetition, 'labels.jsonl'))
  const labelled = new Set(labels.map((label) => `${label.trace_id} ${label.span_id}`))
  const pairs = (await pairsIn(repetition)).filter(({ before, call }) => before.tool === call.tool)
  const within = (ids: (finding: Finding) => string[]): Pair[] =>
    pairs.filter(({ turnId, before, call }) =>
      loops.get(turnId)?.some((finding) => ids(finding).includes(before.spanId) && ids(finding).includes(call.spanId)),
    )
  const baseline = score(
    pairs.filter(({ before, call }) => canonicalText(before.arguments ?? '') === canonicalText(call.arguments ?? '')),
    labelled,
  )
  const ours = score(
    within((finding) => finding.spanIds),
    labelled,
  )
  const scores = {
    'Same call as the one before': baseline,
    Tracehound: ours,
    'Tracehound, by call_ids': score(
      within((finding) => finding.callIds),
      labelled,
    ),
  }

  print(`Repeats in repetition/, against ${labelled.size} labels\n`)
  printTable(
    [
      ['', 'predicted', 'right', 'precision', 'recall', 'F1'],
      ...Object.entries(scores).map(([name, one]) => [
        name,
        String(one.predicted),
        String(one.right),
        ...[one.precision, one.recall, one.f1].map((share) => share.toFixed(3)),
      ]),
    ],
    [false, true, true, true, true, true],
  )

  const runs = [
    ...readLines<{ trace_id: string; resolved: boolean }>(join(repetition, 'traces.jsonl')).map((run) => ({
      id: run.trace_id,
      set: 'repetition',
      passed: run.resolved,
    })),
    ...readLines<{ trace_id: string; reward: number }>(join(tau, 'labels.jsonl')).map((run) => ({
      id: run.trace_id,
      set: 'tau',
      passed: run.reward === 1,
    })),
  ]
  const groups = [...groupBy(runs, (run) => `${run.set} ${run.passed ? 'passed' : 'failed'}`)].sort()
  const touched = (some: Finding[], among: typeof runs): number =>
    among.filter((run) => some.some((finding) => finding.turnId === run.id)).length
  const serious = [...loops.values()].flat().filter((finding) => isAtLeast(finding.severity, 'medium'))
  const rows: [string, Finding[]][] = [
    ['loop rules, medium or high', serious],
    ...[...groupBy(findings, (finding) => finding.rule)].sort(),
  ]
  print('\nRuns with a finding\n')
  printTable(
    [
      ['', ...groups.map(([name, group]) => `${name} (${group.length})`)],
      ...rows.map(([name, some]) => [name, ...groups.map(([, group]) => String(touched(some, group)))]),
    ],
    [false, true, true, true, true],
  )

  const passed = runs.filter((run) => run.passed)
  const verdicts: [string, boolean][] = [
    [`precision of ${TARGETS.precision} or more`, ours.precision >= TARGETS.precision],
    ["F1 above the baseline's", ours.f1 > baseline.f1],
    [
      `medium or high loop findings in at most ${TARGETS.noise * 100}% of the runs that passed (${touched(serious, passed)} of ${passed.length})`,
      touched(serious, passed) <= TARGETS.noise * passed.length,
    ],
  ]
  print(`\n${verdicts.map(([target, met]) => `${met ? 'Met' : 'MISSED'}: ${target}`).join('\n')}`)
  return verdicts.every(([, met]) => met)
}

// npm runs scripts in the package's folder, and says where it was called from.
const root = resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? '.')
if (['repetition', 'tau'].every((set) => existsSync(join(root, set, 'labels.jsonl')))) {
  process.exitCode = (await measure(root)) ? 0 : 1
} else {
  warn('Usage: npm run bench:accuracy -- FOLDER\nThe folder holds repetition/ and tau/, as docs/accuracy.md describes.')
  process.exitCode = 2
}
