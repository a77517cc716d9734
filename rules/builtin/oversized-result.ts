import { z } from 'zod'
import { excerpt, formatCount } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import { defineRule, type Rule } from '../rule.ts'
import { CHARACTERS_PER_TOKEN, wasteOfTokens } from '../waste.ts'

const options = {
  maxCharacters: z.int().positive().default(40_000).describe('A longer tool result is oversized'),
}

/** Images and files travel as base64, and do not reach the model as text. */
const ENCODED = /[A-Za-z0-9+/]+/g

export const oversizedResult: Rule<typeof options> = defineRule({
  id: 'oversized-result',
  summary: 'A tool returns far more than the model can use, and every later call pays for it.',
  advice: 'Have the tool filter, page or summarise, and say in a clipped result how to get the rest.',
  severity: 'low',
  needs: ['results'],
  options,

  *check(turn, context) {
    const oversized = turn.toolCalls.flatMap((call) => {
      const limit = context.options(call).maxCharacters
      if (!call.result || call.result.length <= limit) return []
      const size = call.result.replace(ENCODED, (run) =>
        run.length >= 1000 && /\d/.test(run) && /[A-Z]/.test(run) ? '' : run,
      ).length
      const readers = turn.modelCalls.filter(
        (later) =>
          later.kind === 'model' &&
          later.startTime >= call.startTime &&
          later.spanId !== call.spanId &&
          later.scope !== call.callId,
      )
      return size > limit && readers.length > 0 ? [{ call, size, limit, readers }] : []
    })

    for (const [tool, same] of groupBy(oversized, ({ call }) => call.tool)) {
      const { call, size, limit, readers } = same.reduce((a, b) => (b.size > a.size ? b : a))
      const excess = (size - limit) / CHARACTERS_PER_TOKEN
      yield {
        agent: call.agent,
        tool,
        groupBy: [tool],
        title: `${excerpt(tool)} returns oversized results`,
        message: `${excerpt(tool)} returned ${formatCount(size, 'character')} (limit ${formatCount(limit)}), with ${formatCount(readers.length, 'model call')} still to come`,
        severity: size >= limit * 5 ? 'medium' : 'low',
        calls: same.map((one) => one.call),
        // A prompt with fewer tokens than that did not hold the result.
        waste: readers
          .filter((reader) => reader.inputTokens === null || reader.inputTokens > excess)
          .map((reader) => wasteOfTokens(reader, excess)),
      }
    }
  },
})
