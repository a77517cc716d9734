import { onlyReads, wordsOf } from '../../../rules/tool-names.ts'
import type { CallFeatures, TurnFeatures } from '../../../store/features.ts'
import { excerpt, formatCount } from '../../../store/format.ts'
import { groupBy } from '../../../store/group.ts'
import { decodeJson, type Json } from '../../../store/json.ts'
import { eachGroup, type Suggestion } from './suggestion.ts'

/** One or two misses before a hit are how an agent should behave. */
const MIN_MISSES = 3
const MIN_FAILING_TURNS = 2

export function retries(turns: TurnFeatures[]): Suggestion[] {
  return [...turns.flatMap(withinTurn), ...eachGroup(turns, 'sessionId', acrossTurns)]
}

function withinTurn(turn: TurnFeatures): Suggestion[] {
  return [...groupBy(turn.calls, ({ tool }) => tool)].flatMap(([tool, calls]): Suggestion[] => {
    const misses = longestRun(calls, (call) => Boolean(call.failed) || isEmpty(call.shortResult))
    const failed = misses.filter((call) => call.failed).length
    if (misses.length < MIN_MISSES || (failed === 0 && !looksFor(tool))) return []
    const variants = new Set(misses.flatMap((call) => call.argumentsDigest ?? [])).size
    const how = variants > 1 ? `, with ${variants} different arguments` : ''
    const outcomes = [
      failed > 0 && `${failed} failed`,
      failed < misses.length && `${misses.length - failed} came back empty`,
    ].filter(Boolean)
    const why = `${excerpt(tool)} was called ${misses.length} times in vain${how}: ${outcomes.join(' and ')}`
    return [{ turn, picked: 'retries', why, strength: misses.length + failed / 2 }]
  })
}

/** The rules see one turn at a time, and so miss a call that fails once in each. */
function acrossTurns(session: TurnFeatures[]): Suggestion[] {
  const failures = session.flatMap((turn) =>
    turn.calls.filter((call) => call.failed && call.argumentsDigest).map((call) => ({ turn, call })),
  )
  return [...groupBy(failures, ({ call }) => `${call.argumentsDigest} ${call.tool}`).values()].flatMap((same) => {
    const turns = [...new Set(same.map(({ turn }) => turn))]
    if (turns.length < MIN_FAILING_TURNS || same.length < MIN_MISSES) return []
    const where = `${same.length} times with the same arguments, in ${formatCount(turns.length, 'turn')} of its session`
    const why = `${excerpt(same[0].call.tool)} failed ${where}`
    // Only the last: an earlier one would have the same hunt paid for again.
    return turns.slice(-1).map((turn): Suggestion => ({ turn, picked: 'retries', why, strength: same.length * 1.5 }))
  })
}

function longestRun(calls: CallFeatures[], isMiss: (call: CallFeatures) => boolean): CallFeatures[] {
  let [longest, run]: [CallFeatures[], CallFeatures[]] = [[], []]
  for (const call of calls) {
    run = isMiss(call) ? [...run, call] : []
    if (run.length > longest.length) longest = run
  }
  return longest
}

/** A tool that writes, or takes a note, has nothing to return when all is well. */
function looksFor(tool: string): boolean {
  return onlyReads(tool) || wordsOf(tool).some((word) => /^(query|sql|select|locate|match)$/.test(word))
}

const SAYS_NOTHING =
  /^\W*(?:null|none|nil|undefined|empty|(?:no|0|zero) (?:\w+ ){0,2}(?:results?|match\w*|rows?|hits?|records?|items?|data|found)\b.*|nothing\b.*|.*\bnot found\W*)?$/is

function isEmpty(result: string | null): boolean {
  if (result === null) return false
  const value = decodeJson(result) ?? result
  if (typeof value === 'string') return /^\s*$/.test(value) || (/[a-z]/i.test(value) && SAYS_NOTHING.test(value))
  return holdsNothing(value)
}

/** `[]`, `{}` or `{ "query": "x", "hits": [], "total": 0 }`, but not `{ "id": 7, "tags": [] }`. */
function holdsNothing(value: Json): boolean {
  if (typeof value !== 'object' || value === null) return value === null
  if (Array.isArray(value)) return value.length === 0
  const content = Object.entries(value).filter(([key]) => !ABOUT_THE_SEARCH.test(key))
  const isNothing = ([, member]: [string, Json]): boolean => !member || holdsNothing(member)
  return content.every(isNothing) && (content.length > 0 || Object.keys(value).length === 0)
}

const ABOUT_THE_SEARCH = /^(q|query|search|term|ok|success|status|message|page|limit|offset|columns|took.*|.*_?ms)$/i
