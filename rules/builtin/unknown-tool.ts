import { excerpt } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import type { AskedCall, Turn } from '../../store/turn.ts'
import { defineRule, type Rule } from '../rule.ts'
import { wasteOfToolCalls } from '../waste.ts'

const SAYS_UNKNOWN =
  /\b(?:unknown|no such|unavailable|invalid|unrecognized) (?:tool|function|command)\b(?! (?:arg|input|param|call|out|res))|\b(?:tool|function)\b(?: named| name)? ?\S* (?:is )?(?:not found|does not exist|not registered)|not a valid tool|NoSuchTool/i

export const unknownTool: Rule = defineRule({
  id: 'unknown-tool',
  summary: 'The model calls a tool that does not exist.',
  advice:
    'See whether the prompt or the history still names the tool. If the model keeps wishing for it, add it; and ' +
    'answer such calls with the list of real tools.',
  severity: 'medium',
  needs: ['tool-definitions'],
  options: {},

  *check(turn) {
    const unknown = [...turn.toolCalls, ...turn.unrunCalls].filter((call) => isUnknown(call, turn))
    for (const [tool, calls] of groupBy(unknown, (call) => call.tool)) {
      const [{ agent, error }] = calls
      const offered =
        turn.offeredTools.size > 0
          ? `; it was offered ${excerpt([...turn.offeredTools.keys()].join(', '), 160)}`
          : `: ${excerpt(error ?? '', 120)}`
      yield {
        agent,
        tool,
        groupBy: [tool],
        title: `The model calls ${excerpt(tool)}, a tool that does not exist`,
        message: `The model called ${excerpt(tool)}${calls.length > 1 ? ` ${calls.length} times` : ''}${offered}`,
        calls,
        waste: wasteOfToolCalls(
          turn,
          turn.toolCalls.filter((call) => calls.includes(call)),
        ),
      }
    }
  },
})

/** A tool that worked exists, whatever the list says: providers have tools of their own, and lists get cut short. */
function isUnknown({ tool, failed, error }: AskedCall, turn: Turn): boolean {
  if (failed === false || turn.offeredTools.has(tool)) return false
  // A shell that knows no such command is a tool that exists, so the error has to name the tool itself.
  if (SAYS_UNKNOWN.test(error ?? '') && (error?.includes(tool) || !/command/i.test(error ?? ''))) return true
  const calls = turn.toolCalls.filter((call) => call.tool === tool)
  const byModel = calls.length === 0 || calls.some((call) => call.requestedBy !== null)
  return (
    turn.offeredTools.size > 0 && !turn.droppedAttributes && byModel && !calls.some((call) => call.failed === false)
  )
}
