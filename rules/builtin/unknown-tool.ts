import { excerpt } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import type { AskedCall } from '../../store/turn.ts'
import { ofAgent } from '../answer.ts'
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
    const worked = new Set(turn.toolCalls.flatMap((call) => (call.failed === false ? call.tool : [])))
    for (const [tool, calls] of groupBy([...turn.toolCalls, ...turn.unrunCalls], (call) => call.tool)) {
      // A tool that worked exists, whatever the list says: providers have tools of their own, and lists get cut short.
      if (worked.has(tool) || turn.offeredTools.has(tool)) continue
      const missing =
        turn.offeredTools.size > 0 && !turn.droppedAttributes && calls.some((call) => call.requestedBy !== null)
      if (!missing && !calls.some(saysUnknown)) continue
      const [{ agent, error }] = calls
      const offered =
        turn.offeredTools.size > 0
          ? `; it was offered ${excerpt([...turn.offeredTools.keys()].join(', '), 160)}`
          : `: ${excerpt(error ?? '', 120)}`
      yield {
        agent,
        tool,
        // The names are the model's invention, so there is no end to them.
        groupBy: [agent ?? ''],
        key: tool,
        title: `The model${ofAgent({ agent })} calls tools that do not exist`,
        message: `The model called ${excerpt(tool)}${calls.length > 1 ? ` ${calls.length} times` : ''}${offered}`,
        calls,
        waste: wasteOfToolCalls(
          turn,
          turn.toolCalls.filter((call) => call.tool === tool),
        ),
      }
    }
  },
})

/** A shell that lacks a command, or a database that lacks a function, is a tool that exists. */
function saysUnknown({ tool, error }: AskedCall): boolean {
  const [saying] = SAYS_UNKNOWN.exec(error ?? '') ?? []
  return saying !== undefined && (/tool/i.test(saying) || (error ?? '').includes(tool))
}
