import type { z } from 'zod'
import { excerpt } from '../../store/format.ts'
import { stableId } from '../../store/ids.ts'
import type { JsonObject } from '../../store/json.ts'
import { type Case, caseSchema, type Step } from '../case.ts'
import { readJsonLines } from './json-lines.ts'

// Cases as JSON Lines, out and in. People keep these files in git, so equal cases always give equal bytes.

export function byId(a: { id: string }, b: { id: string }): number {
  return Number(a.id > b.id) - Number(a.id < b.id)
}

export function writeLines(cases: Case[]): string {
  return cases
    .toSorted(byId)
    .map((one) => `${lineOf(one)}\n`)
    .join('')
}

/** The keys come in the schema's order, and defaults are left out. */
export function lineOf(given: Case): string {
  const one = caseSchema.parse(given)
  const steps = (all: Step[]): object[] | undefined => unless(all.map(tidy), [])
  const tools = one.tools.map((tool) => ({
    name: tool.name,
    description: tool.description || undefined,
    parameters: unless(tool.parameters, { type: 'object' }),
    inferred: tool.inferred || undefined,
  }))
  return JSON.stringify({
    id: one.id,
    input: one.input,
    expect: unless(one.expect, [{ type: 'rule' }]),
    source: one.source,
    synthetic: one.synthetic,
    system: one.system || undefined,
    history: steps(one.history),
    tools: unless(tools, []),
    recorded: steps(one.recorded),
  })
}

function tidy(step: Step): object {
  if (step.role !== 'tool') return step
  const { role, tool, arguments: given, result, failed } = step
  return { role, tool, arguments: unless(given, {}), result: result ?? undefined, failed: failed || undefined }
}

function unless<Value>(value: Value, usual: unknown): Value | undefined {
  return JSON.stringify(value) === JSON.stringify(usual) ? undefined : value
}

/** All the cases of a file, in its order. If any line is bad, it throws a `Refusal` that names every one. */
export function readLines(file: Uint8Array | string): Case[] {
  return readJsonLines(file, {
    read: readCase,
    hint: 'Each line is one case, such as {"id":"late-order","input":"Where is my order?"}. Mend these and try again.',
    repeated: (one, line) =>
      one.id === idOf(one) ? `it asks the same as line ${line}, so each needs an id` : undefined,
  })
}

function readCase(value: JsonObject): Case | string {
  // Tables that are saved as JSON have null for an empty cell, and number their rows.
  const { id = '', ...given } = Object.fromEntries(Object.entries(value).filter(([, member]) => member !== null))
  const hasId = String(id).trim() !== ''
  const parsed = caseSchema.safeParse({ ...given, id: hasId ? (typeof id === 'number' ? String(id) : id) : '?' })
  if (!parsed.success) return parsed.error.issues.slice(0, 5).map(inWords).join('; ')
  // A browser would take these for folders, and cannot put half a character into an address.
  if (/^\.\.?$/.test(parsed.data.id) || !parsed.data.id.isWellFormed()) return 'its id cannot go into an address'
  return hasId ? parsed.data : { ...parsed.data, id: idOf(parsed.data) }
}

/** From what is asked, so that it stays when the expectations are edited. */
export function idOf({ system, history, input }: Case): string {
  return `case-${stableId(system, JSON.stringify(history.map(tidy)), input)}`
}

function inWords(issue: z.core.$ZodIssue): string {
  const path = excerpt(issue.path.join('.'))
  if (issue.message.endsWith('received undefined')) return `${path} is missing`
  if (issue.code === 'unrecognized_keys' && !path)
    return `unknown key ${excerpt(issue.keys.join(', '))} (the keys are ${Object.keys(caseSchema.shape).join(', ')})`
  return `${path}: ${excerpt(issue.message, 200)}`
}
