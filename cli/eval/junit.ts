import type { Trial } from '../../evals/experiments/trial.ts'
import { excerpt } from '../../store/format.ts'
import { describeStanding, type Evaluation, type Standing, type Status } from './standing.ts'

/** So that the report is red exactly when the exit code is. */
const ELEMENTS: Partial<Record<Status, string>> = {
  regressed: 'failure',
  failed: 'failure',
  undecided: 'error',
  known: 'skipped',
}
const MAX_QUOTED = 2000

export function junitOf(suite: string, { cases, counts, missing }: Evaluation): string {
  const totals = {
    name: suite,
    tests: cases.length + missing.length,
    failures: counts.regressed + counts.failed,
    errors: counts.undecided,
    skipped: counts.known + missing.length,
    time: secondsOf(cases.flatMap(({ results }) => results)),
  }
  const testcase = (name: string, trials: Trial[], inside: string): string =>
    `    ${element('testcase', { name, classname: suite, time: secondsOf(trials) }, inside)}\n`
  const gone = element('skipped', { message: 'It is in the baseline, and no longer in the dataset.' })
  const testcases = [
    ...cases.map((one) => testcase(one.id, one.results, problemOf(one))),
    ...missing.map((id) => testcase(id, [], gone)),
  ]
  const suites = `\n  ${element('testsuite', totals, `\n${testcases.join('')}  `)}\n`
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', {}, suites)}\n`
}

function problemOf(standing: Standing): string {
  const { input, status, why, results } = standing
  const name = ELEMENTS[status]
  if (!name) return ''
  const message = `${[status, describeStanding(standing)].filter(Boolean).join(', ')}: ${excerpt(why, 500)}`
  return element(
    name,
    { message },
    escaped([`Input: ${excerpt(input, MAX_QUOTED)}`, ...results.map(describeTrial)].join('\n\n')),
  )
}

function describeTrial({ outcome, checks, replay }: Trial, index: number): string {
  const tools = replay.steps.flatMap((step) => (step.role === 'tool' ? step.tool : []))
  return [
    `Trial ${index + 1}: ${outcome}. ${replay.note}`,
    ...checks.map(({ verdict, label, detail }) => `  ${verdict}: ${label}${detail && `. ${detail}`}`),
    tools.length > 0 && `  Tools: ${excerpt(tools.join(', '), MAX_QUOTED)}`,
    replay.output && `  Answer: ${excerpt(replay.output, MAX_QUOTED)}`,
  ]
    .filter(Boolean)
    .join('\n')
}

function secondsOf(trials: Trial[]): string {
  return (trials.reduce((sum, { replay }) => sum + (replay.durationMs ?? 0), 0) / 1000).toFixed(3)
}

function element(name: string, attributes: Record<string, string | number>, inside = ''): string {
  // A parser would turn an attribute's line ends and tabs into spaces.
  const written = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${escaped(String(value)).replace(/[\t\n]/g, reference)}"`,
  )
  return `<${name}${written.join('')}${inside ? `>${inside}</${name}>` : '/>'}`
}

/** XML 1.0 has no way at all to write most control characters or half a surrogate pair, so those are spelled out. */
function escaped(text: string): string {
  return text
    .replace(/[^\P{Cc}\t\n\r]|[\p{Cs}\ufffe\uffff]/gu, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .replace(/[&<>"\r]/g, reference)
}

function reference(character: string): string {
  return { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' }[character] ?? `&#${character.charCodeAt(0)};`
}
