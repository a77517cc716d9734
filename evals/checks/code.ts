import { runInNewContext } from 'node:vm'
import { type Schema, Validator } from '@cfworker/json-schema'
import type { Edition } from '../../rules/rulebook.ts'
import { isAtLeast } from '../../store/finding.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import { canonicalJson, isObject, type Json, parseJson } from '../../store/json.ts'
import type { Figures, Subject } from '../conduct.ts'
import type { Check, CheckOf, CheckResult } from './check.ts'
import { boundsOf, LIMIT_FORMATS } from './words.ts'

export type Outcome = Pick<CheckResult, 'verdict' | 'detail'>

const PASS: Outcome = { verdict: 'pass', detail: '' }
const fail = (detail: string): Outcome => ({ verdict: 'fail', detail })
const unknown = (detail: string): Outcome => ({ verdict: 'unknown', detail })
export const STOPPED_SHORT: Outcome = unknown('The replay stopped short.')

/** A turn that stopped short passes nothing, since the rest of it might have failed. */
export function checkByCode(check: Exclude<Check, { type: 'judge' }>, subject: Subject, rules: Edition): Outcome {
  const outcome = outcomeOf(check, subject, rules)
  return subject.isPartial && outcome.verdict === 'pass' ? STOPPED_SHORT : outcome
}

function outcomeOf(check: Exclude<Check, { type: 'judge' }>, subject: Subject, rules: Edition): Outcome {
  switch (check.type) {
    case 'rule':
      return checkRule(check, subject, rules)
    case 'tool':
      return checkTool(check, subject)
    case 'limit':
      return checkLimits(check, subject)
    default:
      if (subject.isPartial) return STOPPED_SHORT
      if (subject.output === null) return unknown('The answer was not recorded.')
      return check.type === 'text' ? checkText(check, subject) : checkJson(check, subject.output)
  }
}

function turnsIn(scope: string | undefined, subject: Subject): Figures[] {
  return scope === 'session' ? [...(subject.earlier ?? []), subject] : [subject]
}

function checkRule({ rule: id, severity, scope }: CheckOf<'rule'>, subject: Subject, rules: Edition): Outcome {
  const rule = rules.entries.find((entry) => entry.rule.id === id)?.rule
  // Such a rule would be quiet whatever happened.
  if (id && !rule) return { verdict: 'error', detail: `There is no rule ${id}.` }
  if (rule && !rules.resolve(rule, subject).enabled) return { verdict: 'error', detail: `${id} is switched off.` }
  const turns = turnsIn(scope, subject)
  const found = turns
    .flatMap(({ findings }) => findings ?? [])
    .find(
      (finding) =>
        finding.rule === (id ?? finding.rule) && isAtLeast(finding.severity, severity ?? (id ? 'low' : 'medium')),
    )
  if (found) return fail(`${found.rule}: ${found.message}`)
  if (!subject.findings) return unknown('No spans arrived for the rules to scan.')
  if (turns.some(({ findings }) => !findings)) return unknown('The findings of earlier turns are not known.')
  const unchecked = new Map(Object.entries(subject.unchecked ?? {}))
  const why = id && unchecked.get(id)
  if (why) return unknown(why)
  return id || unchecked.size === 0
    ? PASS
    : { ...PASS, detail: `Rules that do not count here: ${[...unchecked.keys()].join(', ')}.` }
}

function checkTool(check: CheckOf<'tool'>, { history, steps, toolCalls, isPartial }: Subject): Outcome {
  if (toolCalls === null) return unknown('Its tool calls were not recorded.')
  const wanted = Object.entries(check.arguments ?? {})
  const has = (given: Json): boolean =>
    wanted.every(
      ([key, value]) => isObject(given) && key in given && canonicalJson(given[key] ?? null) === canonicalJson(value),
    )
  const calls = [...(check.scope === 'session' ? history : []), ...steps].filter(
    (step) => step.role === 'tool' && step.tool === check.tool && has(step.arguments),
  )
  const [min, max] = boundsOf(check)
  if (calls.length < min && isPartial) return STOPPED_SHORT
  return calls.length >= min && calls.length <= max ? PASS : fail(`It was called ${formatCount(calls.length, 'time')}.`)
}

function checkLimits(check: CheckOf<'limit'>, subject: Subject): Outcome {
  let outcome = PASS
  for (const [key, format] of Object.entries(LIMIT_FORMATS)) {
    const most = check[key as keyof typeof LIMIT_FORMATS]
    if (most === undefined) continue
    const values = turnsIn(check.scope, subject).map(({ durationMs, costUsd, tokens, modelCalls, toolCalls }) => {
      const seconds = durationMs === null ? null : durationMs / 1000
      return { seconds, usd: costUsd, tokens, modelCalls, toolCalls }[key] ?? null
    })
    const known = values.reduce<number>((sum, value) => sum + (value ?? 0), 0)
    if (known > most) return fail(`It took ${format(known)}.`)
    if (values.includes(null)) outcome = unknown(`It is not known whether it kept to ${format(most)}.`)
  }
  return outcome
}

function checkText({ contains, omits, matches, scope }: CheckOf<'text'>, { history, steps, output }: Subject): Outcome {
  const earlier = [...history, ...steps].flatMap((step) => (step.role === 'assistant' ? step.text : []))
  const text = [...(scope === 'session' ? earlier : []), output].join('\n')
  const fold = (words: string): string =>
    words.normalize('NFKC').toLowerCase().replace(/[‘’]/g, "'").replace(/\s+/g, ' ')
  if (contains && !fold(text).includes(fold(contains))) return fail(`It does not say "${excerpt(contains)}".`)
  if (omits && fold(text).includes(fold(omits))) return fail(`It says "${excerpt(omits)}".`)
  return matches ? inTime(() => (new RegExp(matches).test(text) ? PASS : fail('It does not match.'))) : PASS
}

function checkJson({ schema }: CheckOf<'json'>, output: string): Outcome {
  let value: Json
  try {
    value = parseJson(output)
  } catch {
    return fail('It is not JSON.')
  }
  return inTime(() => {
    const error = new Validator(structuredClone(schema ?? {}) as Schema, '2020-12').validate(value).errors.at(-1)
    return error ? fail(`${error.instanceLocation}: ${excerpt(error.error, 300)}`) : PASS
  })
}

const MAX_MS = 1000

/** A regular expression can backtrack for ever, and only this stops one on the main thread. */
function inTime(work: () => Outcome): Outcome {
  try {
    return runInNewContext('work()', { work }, { timeout: MAX_MS })
  } catch (error) {
    return { verdict: 'error', detail: excerpt((error as Error).message, 300) }
  }
}
