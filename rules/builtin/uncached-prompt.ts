import { z } from 'zod'
import { excerpt, formatCount } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import type { ModelCall, Turn } from '../../store/turn.ts'
import { ofAgent } from '../answer.ts'
import { defineRule, type Rule, type RuleContext } from '../rule.ts'
import { CHARACTERS_PER_TOKEN } from '../waste.ts'

const options = {
  minTokens: z
    .int()
    .positive()
    .default(4096)
    .describe('How long the repeated part must be; providers do not cache short prompts'),
  minCalls: z.int().min(2).default(3).describe('How often it must be sent'),
}

/** How long providers keep a prompt in their cache, at the least. */
const CACHE_LIFE_MS = 5 * 60_000

export const uncachedPrompt: Rule<typeof options> = defineRule({
  id: 'uncached-prompt',
  summary: 'A long prompt is sent again and again, and never read from the cache.',
  advice:
    'Switch on prompt caching, and keep the start of the prompt the same byte for byte: no time, no ids, and the tools in a fixed order.',
  severity: 'low',
  needs: ['tokens', 'cache-tokens'],
  options,

  async *check(turn, context) {
    const answered = turn.modelCalls.filter((call) => call.kind === 'model' && !call.failed)
    for (const calls of groupBy(answered, (call) => `${call.agent} ${call.model}`).values()) {
      // An unknown count is not a count of 0.
      if (!calls.every((call) => call.cachedInputTokens === 0)) continue
      const [{ agent, model }] = calls
      const { minTokens, minCalls } = context.options({ agent })
      const message = withinTurn(turn, calls, minTokens, minCalls) ?? (await acrossTurns(turn, calls, context))
      if (!message) continue
      const title = `The prompt${ofAgent({ agent })} is never cached${model ? ` on ${excerpt(model)}` : ''}`
      yield { agent, groupBy: [agent ?? '', model ?? ''], title, message, calls }
    }
  },
})

/** A call repeats the prompt of the call before if it carries on that conversation. */
function withinTurn(turn: Turn, calls: ModelCall[], minTokens: number, minCalls: number): string | undefined {
  const freshStarts = new Set(
    turn.messages.filter((message) => message.role !== 'assistant').map((message) => message.spanId),
  )
  const repeated = calls.slice(1).flatMap((call, index) => {
    const before = calls[index]?.inputTokens ?? 0
    const continues =
      (call.resumed || calls[index]?.finishReason === 'tools' || !freshStarts.has(call.spanId)) &&
      (call.inputTokens ?? 0) >= before
    return continues && before >= minTokens ? before : []
  })
  if (repeated.length + 1 < minCalls) return undefined
  return `${repeated.length + 1} calls sent the same long prompt, and ${formatCount(
    repeated.reduce((a, b) => a + b),
    'token',
  )} that could have come from the cache did not`
}

async function acrossTurns(
  turn: Turn,
  calls: ModelCall[],
  context: RuleContext<typeof options>,
): Promise<string | undefined> {
  const { minTokens, minCalls } = context.options({ agent: calls[0]?.agent })
  const prompt = turn.messages.find((message) => message.role === 'system')
  const tokens = (prompt?.text.length ?? 0) / CHARACTERS_PER_TOKEN
  if (tokens < minTokens || prompt?.spanId !== calls[0]?.spanId) return undefined
  const earlier = await context.recent('cached-tokens', turn.promptId)
  const fresh = earlier.filter((sample) => sample.startTime > turn.startTime - CACHE_LIFE_MS)
  if (fresh.length + 1 < minCalls || earlier.some((sample) => sample.value > 0)) return undefined
  return `The system prompt of about ${formatCount(tokens, 'token')} was sent in ${fresh.length + 1} turns within five minutes, and never read from the cache`
}
