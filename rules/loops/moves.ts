import { groupBy } from '../../store/group.ts'
import { stableId } from '../../store/ids.ts'
import { CLOCK_SLACK_MS, endTimeOf } from '../../store/span.ts'
import type { ToolCall, Turn } from '../../store/turn.ts'
import { onlyReads, onlyTakesNotes, waits } from '../tool-names.ts'
import { isNoteToSelf, normaliseArguments, normaliseResult, withoutPaging } from './normalise.ts'

/** A tool call as the loop rules see it. */
export interface Move {
  call: ToolCall
  arguments: string
  /** Equal for the same call with the same outcome. All failures of one call are the same outcome. */
  key: string
  /** Calls made side by side share a step: none of them could know of another's result. */
  step: number
  /** Goes up at each new, successful call that may have changed something, and so made a repeat worth it. */
  era: number
  /** It waits for something, or its result is unknown. Repeating it is in order for longer. */
  patient: boolean
  /** It only records a thought or the state of the work. */
  note: boolean
  /** Its arguments are not quite those of the first call with its key. */
  reworded: boolean
  /** It failed, and the very next call was the same and worked. */
  paidOff?: boolean
}

/** So many equal calls at once are no parallel work, but a model that is stuck within one reply. */
const MIN_BURST = 10
/** A changed word may matter, so it takes this many such calls in a row to say that it did not. */
const MIN_REWORDINGS = 6

const UNDER_WAY = '(?:pending|running|in.?progress|queued|processing|waiting|building|starting|deploying|provisioning)'
/** The word must be the status itself: "running shoes" are not waiting for anything. */
const NOT_FINISHED = new RegExp(
  [
    `^\\W{0,3}(?:\\w+ ){0,2}${UNDER_WAY}\\W*(?:$|[.,(\\d])|\\b(?:is|are|still|currently) ${UNDER_WAY}\\b`,
    `\\b(?:status|state|phase)\\W{1,4}(?:${UNDER_WAY}|[a-z]+ing|started|submitted|scheduled)\\b`,
    '\\bnot (?:yet )?(?:ready|done|finished|complete)|\\bno new (?:output|messages?)',
    '"(?:done|ready|finished|completed?)": ?false',
  ].join('|'),
  'i',
)
const WAITING_COMMAND =
  /(?:^|[";&] ?)(?:sleep|wait) \d|"(?:command|cmd|input|chars|stdin)":""|"(?:action|type)":"(?:wait|sleep|scroll)/

/** The turn's tool calls, apart for each run of each agent and for each thing that the user said. Only those that may repeat a call. */
export function sequencesOf(turn: Turn): Move[][] {
  return [...groupBy(turn.toolCalls, (call) => `${call.scope} ${call.episode}`).values()].filter(mayRepeat).map(toMoves)
}

/** Most sequences repeat no call, which shows without reading their results. */
function mayRepeat(calls: ToolCall[]): boolean {
  const differ = (same: ToolCall[]): boolean =>
    new Set(same.map((call) => normaliseArguments(call.arguments ?? ''))).size === same.length
  return [...groupBy(calls, (call) => call.tool).values()].some(
    (same) => same.length >= MIN_REWORDINGS || (same.length > 1 && !differ(same)),
  )
}

function toMoves(calls: ToolCall[]): Move[] {
  const lastOutcomes = new Map<string, string>()
  const outcomes = new Map<Move, string>()
  let step = -1
  let stepEnd = Number.NEGATIVE_INFINITY

  const moves = calls.map((call, index): Move => {
    const sameRequest = call.requestedBy !== null && call.requestedBy === calls[index - 1]?.requestedBy
    const overlaps = call.requestedBy === null && call.startTime < stepEnd - CLOCK_SLACK_MS
    if (!sameRequest && !overlaps) {
      step++
      stepEnd = endTimeOf(call)
    }
    // Without arguments there is nothing to compare, and the call equals no other.
    const args = call.arguments === null ? call.callId : normaliseArguments(call.arguments)
    const request = `${call.tool}\n${args}`
    const known = outcomeOf(call)
    // The result of a turn's last call is often not in its messages.
    const outcome = known ?? (call.failed === null ? lastOutcomes.get(request) : undefined)
    if (outcome) lastOutcomes.set(request, outcome)
    const patient = !call.failed && (!outcome || isWaiting(call, args))
    const move = {
      call,
      arguments: args,
      key: stableId(request, outcome ?? null),
      step,
      era: 0,
      patient,
      note: onlyTakesNotes(call.tool) || isNoteToSelf(call.arguments ?? ''),
      reworded: false,
    }
    outcomes.set(move, call.failed ? `failed ${normaliseResult(call.error ?? '')}` : (outcome ?? call.callId))
    return move
  })
  for (const burst of groupBy(moves, (move) => `${move.step} ${move.key}`).values()) {
    if (burst.length >= MIN_BURST) for (const [index, move] of burst.entries()) move.step += index / burst.length
  }
  joinRewordings(moves, outcomes)
  markEras(moves)
  for (const [index, move] of moves.entries()) {
    const next = moves[index + 1]
    move.paidOff =
      move.call.failed === true &&
      next?.call.failed === false &&
      next.call.tool === move.call.tool &&
      next.arguments === move.arguments
  }
  return moves
}

function outcomeOf({ failed, result, resultSize }: ToolCall): string | undefined {
  if (failed) return 'failed'
  if (result !== null) return `= ${normaliseResult(result)}`
  return resultSize === null ? undefined : `${resultSize} bytes`
}

function isWaiting({ tool, result, resultIsData }: ToolCall, args: string): boolean {
  if (waits(tool)) return true
  // A search for another agent's "sleep 5", or for its job that "is running", waits for nothing.
  if (resultIsData) return false
  return WAITING_COMMAND.test(args) || (result !== null && result.length < 500 && NOT_FINISHED.test(result))
}

/** Gives one key to a run of calls that each change the page or one word of a phrase, and always get the same back. */
function joinRewordings(moves: Move[], outcomes: Map<Move, string>): void {
  const runs: Move[][] = []
  for (const move of moves) {
    const previous = runs.at(-1)?.at(-1)
    const continues = previous && previous.call.tool === move.call.tool && rewords(previous, move, outcomes)
    if (continues) runs.at(-1)?.push(move)
    else runs.push([move])
  }
  for (const [first, ...rest] of runs.filter((run) => run.length >= MIN_REWORDINGS)) {
    for (const move of rest)
      if (first && move.key !== first.key) Object.assign(move, { key: first.key, reworded: true })
  }
}

function rewords(a: Move, b: Move, outcomes: Map<Move, string>): boolean {
  if (a.arguments.length > 300 || b.arguments.length > 300) return false
  // Paging on past the end gets the same empty page each time.
  if (
    outcomes.get(a) === outcomes.get(b) &&
    onlyReads(b.call.tool) &&
    withoutPaging(a.arguments) === withoutPaging(b.arguments)
  )
    return true
  const [before, after] = [a, b].map((move) => move.arguments.split(/([ "])/)) as [string[], string[]]
  let start = 0
  while (start < before.length && before[start] === after[start]) start++
  let end = 0
  while (end < Math.min(before.length, after.length) - start && before.at(-1 - end) === after.at(-1 - end)) end++
  const [was, is] = [before, after].map((parts) =>
    parts
      .slice(start, parts.length - end)
      .join('')
      .trim(),
  ) as [string, string]
  // Names, paths and numbers say what to work on, and batch work changes nothing else.
  if (!/^\p{Ll}*$/u.test(was) || !/^\p{Ll}*$/u.test(is)) return false
  const inPhrase = [before, after].some((parts) => [parts[start - 1], parts[start], parts[start + 1]].includes(' '))
  const [outcomeA = '', outcomeB = ''] = [outcomes.get(a), outcomes.get(b)]
  // A bare "ok" is the same for any work, so it shows nothing.
  const telling = onlyReads(b.call.tool) || b.call.failed || outcomeB.length > 30
  const echoed = was !== '' && is !== '' && outcomeA.replace(was, is) === outcomeB && onlyReads(b.call.tool)
  return (was === is || inPhrase) && Boolean(telling) && (outcomeA === outcomeB || echoed)
}

function markEras(moves: Move[]): void {
  const mayChange = ({ call, note }: Move): boolean =>
    !(call.failed || onlyReads(call.tool) || waits(call.tool) || note)
  const seen = new Set<string>()
  const answered = new Set<string>()
  let era = 0
  for (const [index, move] of moves.entries()) {
    const request = `${move.call.tool}\n${move.arguments}`
    const isNew = !seen.has(move.key)
    // A new answer to an old question shows a change too. The action just before it is taken to have made it.
    const showsChange = isNew && !mayChange(move) && move.call.failed === false && answered.has(request)
    if ((isNew && mayChange(move)) || showsChange) era++
    const before = moves[index - 1]
    if (showsChange && before && mayChange(before)) before.era = era
    move.era = era
    seen.add(move.key)
    if (move.call.failed === false) answered.add(request)
  }
}
