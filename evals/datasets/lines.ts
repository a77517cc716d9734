import type { z } from 'zod'
import { Refusal } from '../../agent/refusal.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import { stableId } from '../../store/ids.ts'
import { isObject, type Json, type JsonObject, parseJson } from '../../store/json.ts'
import { decodeText, isGarbled } from '../../store/text-files.ts'
import { type Case, caseSchema, type Step } from '../case.ts'
import { type Piece, piecesOf } from './pieces.ts'

// JSON Lines, out and in. People keep these files in git, so equal cases always give equal bytes.

const CONFLICT = /^(?:<{7}|={7}|>{7}|\|{7})(?:\s|$)/
const MOST_CAUSES = 50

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

interface LineFormat<Item> {
  /** The item, or why it is none. */
  read(value: JsonObject): Item | string
  hint: string
  /** Better words for an id that an earlier line has. */
  repeated?(item: Item, line: number): string | undefined
}

/** Any file that has a line for each case. */
export function readJsonLines<Item extends { id: string }>(
  file: Uint8Array | string,
  format: LineFormat<Item>,
): Item[] {
  const [text, isDamaged] = typeof file === 'string' ? [file, false] : [decodeText(file), isGarbled(file)]
  const lines = text.split(/\r\n?|\n/)
  const where = (test: (line: string) => boolean, cause: string): Fault[] =>
    lines.flatMap((line, index) => (test(line) ? { line: index + 1, cause } : []))
  refuse(
    where((line) => line.includes('\0') || (isDamaged && line.includes('\ufffd')), 'not UTF-8 text'),
    'Save the file as UTF-8, and not compressed.',
  )
  refuse(
    where((line) => CONFLICT.test(line), 'a git conflict marker'),
    'Finish the merge: keep one line for each case, and delete the markers.',
  )

  const cases: Item[] = []
  const faults: Fault[] = []
  const firstLines = new Map<string, number>()
  for (const piece of piecesOf(lines)) {
    const value = objectIn(piece)
    const read = typeof value === 'string' ? value : format.read(value)
    const earlier = typeof read === 'string' ? undefined : firstLines.get(read.id)
    if (typeof read === 'string') faults.push({ line: piece.line, cause: read })
    else if (earlier) {
      const usual = `the id ${JSON.stringify(excerpt(read.id))} is on line ${earlier} too`
      faults.push({ line: piece.line, cause: format.repeated?.(read, earlier) ?? usual })
    } else {
      firstLines.set(read.id, piece.line)
      cases.push(read)
    }
  }
  refuse(faults, format.hint)
  return cases
}

/** The object, or why it is none. */
function objectIn({ text, fault }: Piece): JsonObject | string {
  if (fault) return fault
  let value: Json
  try {
    // A number that keeps its digits stays one, or an export of 1e18 would come back as text.
    value = parseJson(text, (token) => JSON.stringify(Number(token)) === token)
    JSON.stringify(value)
  } catch (error) {
    return error instanceof RangeError ? 'nested too deeply' : `not JSON (${excerpt((error as Error).message, 120)})`
  }
  return isObject(value) ? value : `a case is a JSON object, and this is ${excerpt(text, 40)}`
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

type Fault = { line: number; cause: string }

function refuse(faults: Fault[], hint: string): void {
  if (faults.length === 0) return
  const named = faults.slice(0, MOST_CAUSES).map(({ line, cause }) => `line ${line}: ${cause}`)
  const rest = faults.slice(MOST_CAUSES).map(({ line }) => line)
  const more = rest.length > 0 ? [`also ${rangesOf(rest)}`] : []
  throw new Refusal('invalid', [`${formatCount(faults.length, 'bad line')}:`, ...named, ...more].join('\n'), hint)
}

/** "lines 3-7, 9". */
function rangesOf(lines: number[]): string {
  const has = new Set(lines)
  const ends = lines.map((line) => {
    if (!has.has(line - 1)) return `, ${line}`
    return has.has(line + 1) ? '' : `-${line}`
  })
  return `${lines.length > 1 ? 'lines' : 'line'} ${excerpt(ends.join('').slice(2), 5000)}`
}
