import { excerpt, formatList } from '../../store/format.ts'
import type { Turn } from '../../store/turn.ts'
import { isPaging, type Loop, mostRepeated } from '../loops/detect.ts'
import { findEchoes } from '../loops/output.ts'
import { describeCall, evidenceOf, repetitionIn, sameResult, TOOL_LOOP } from '../loops/repetition.ts'
import { type Detection, defineRule, type Rule } from '../rule.ts'
import { wasteOfModelCall } from '../waste.ts'

/** From this many needless calls on, a loop is severe. */
const SEVERE_REPEATS = 9

export const toolLoop: Rule<typeof TOOL_LOOP.options> = defineRule({
  ...TOOL_LOOP,
  summary: 'The agent makes the same calls and gets the same results, again and again.',
  advice:
    'Make the result say what to do next: an empty list is easily taken for a failed attempt. Have the harness ' +
    'answer a repeated call with a warning, and cap the steps of a turn.',
  severity: 'medium',
  needs: ['tool-calls', 'arguments', 'results'],
  judgesOpenTurns: true,
  runaway: true,

  *check(turn, context) {
    for (const loop of repetitionIn(turn, context).loops) if (!loop.retries) yield describeLoop(turn, loop)

    for (const { calls, text } of findEchoes(turn)) {
      const [{ agent }] = calls
      if (calls.length < context.options({ agent }).minRepeats) continue
      yield {
        agent,
        groupBy: ['output', agent ?? ''],
        title: `${excerpt(agent ?? 'The model')} repeats its own output`,
        message: `The model said the same thing ${calls.length} times in a row: "${excerpt(text)}"`,
        severity: calls.length > SEVERE_REPEATS ? 'high' : 'medium',
        calls,
        waste: calls.slice(1).map((call) => wasteOfModelCall(call)),
      }
    }
  },
})

function describeLoop(turn: Turn, loop: Loop): Detection {
  const { moves, members } = loop
  const leading = mostRepeated(members)
  const [{ call }] = leading
  const tools = [...new Set(moves.map((move) => move.call.tool))]
  const names = formatList(tools.toSorted().map((tool) => excerpt(tool)))
  return {
    agent: call.agent,
    tool: call.tool,
    groupBy: tools.toSorted(),
    title: `${names} ${tools.length > 1 ? 'are called in a cycle' : 'is called over and over'} with no progress`,
    message: members.length > 1 ? describeCycle(loop, leading.length) : describeRepeats(loop),
    severity: moves.length - members.length >= SEVERE_REPEATS ? 'high' : 'medium',
    ...evidenceOf(turn, loop),
  }
}

function describeRepeats({ moves }: Loop): string {
  const [{ call }] = moves
  const args = moves.some((move) => move.reworded) ? 'all but the same arguments' : 'the same arguments'
  const outcome =
    call.result === null
      ? call.resultSize === null
        ? '; its results were not recorded'
        : ` and got ${sameResult(moves)}`
      : ` and got ${sameResult(moves)}: ${excerpt(call.result, 70) || 'nothing'}`
  return `${describeCall(call)} was called ${moves.length} times with ${args}${outcome}`
}

function describeCycle({ moves, members }: Loop, laps: number): string {
  const first = describeCall(moves[0].call)
  if (isPaging(moves)) {
    return `The same ${members.length} pages were read ${laps} times over (${moves.length} calls), from ${first} on`
  }
  const steps = members.slice(0, 5).map(([move]) => describeCall(move.call))
  const cycle = `${steps.join(' → ')}${members.length > steps.length ? ' → …' : ''}`
  return `${moves.length} calls went round a cycle of ${members.length}, up to ${laps} times, with the same results: ${cycle}`
}
