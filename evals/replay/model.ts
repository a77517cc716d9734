import type { RunTrace } from '../../agent/harness/agent.ts'
import type { Call, Message, Provider, Reply } from '../../agent/harness/provider.ts'
import { answerInArguments } from '../../rules/answer.ts'
import { deadlineIn } from '../../store/deadline.ts'
import { excerpt, formatCount, formatDuration } from '../../store/format.ts'
import type { Step, ToolStep } from '../case.ts'
import type { Attempt, Outcome } from './attempt.ts'
import { conversationOf, toolsOf } from './messages.ts'
import { argumentsOf, asText } from './payloads.ts'
import { playbackOf } from './playback.ts'
import type { ReplaySettings } from './settings.ts'
import { withAnyToolNames } from './tool-names.ts'

type End = Omit<Outcome, 'steps' | 'durationMs'>

const MAX_OUTPUT_TOKENS = 8000
const INSTANT = 'The recording answers tools at once, so their time is not known. Expect a limit in its place.'
/** A divergence is no fault of the model's, so the rules see that turn as cancelled. */
const TRACED_AS = { answered: 'finished', diverged: 'cancelled', unfinished: 'forced', error: 'error' } as const

const answered = (output: string): End => ({ ended: 'answered', note: '', output })
const unfinished = (note: string): End => ({ ended: 'unfinished', note, output: '' })
const unanswered = ({ tool, arguments: given }: Call): ToolStep => ({
  role: 'tool',
  tool: tool || 'unnamed',
  arguments: argumentsOf(given),
  result: null,
})

/** The plainest of agents, with the recording for its tools. Nothing real runs, and no result is made up. */
export async function replayOnModel(
  { replayed, prompt, traceId, signal: cancel }: Attempt,
  given: Provider,
  trace: RunTrace,
  { maxSteps, timeoutSeconds }: ReplaySettings,
): Promise<Outcome> {
  const began = performance.now()
  const limitMs = Math.ceil(timeoutSeconds * 1000)
  const timeout = deadlineIn(limitMs)
  const signal = AbortSignal.any([cancel, timeout])
  const provider = withAnyToolNames(given)
  const playback = playbackOf(replayed)
  const messages: Message[] = conversationOf(replayed)
  const fixed = { system: prompt?.text ?? replayed.system, tools: toolsOf(replayed), cacheKey: traceId }
  const steps: Step[] = []

  async function answerCall(call: Call, said: string): Promise<End | undefined> {
    const step = unanswered(call)
    steps.push(step)
    const { tool } = step
    const taken = playback.take(tool, step.arguments)
    const isEnd = playback.endsTurn(tool, taken)
    if (!isEnd && (taken?.result ?? null) === null) {
      const why = taken ? ', whose result was not recorded' : ' in a way that was never recorded'
      const divergence = { tool, arguments: step.arguments, nearest: playback.nearest(tool, step.arguments) }
      return { ended: 'diverged', note: `It called ${excerpt(tool)}${why}.`, output: null, divergence }
    }
    const { result = null, failed = false } = taken ?? {}
    Object.assign(step, { result }, failed && { failed })
    const text = result === null ? '' : asText(result)
    await trace.tool(call, async () => ({ ok: !failed, text }))
    messages.push({ role: 'tool', callId: call.id, tool, text, failed })
    return isEnd ? answered(answerInArguments(step.arguments) || said) : undefined
  }

  async function act({ text, calls, stop, error, native }: Reply): Promise<End | undefined> {
    if (timeout.aborted) return unfinished(`It had not answered after ${formatDuration(limitMs)}.`)
    if (stop === 'overflow' && steps.length > 0) return unfinished("Its calls filled the model's context.")
    if (error !== undefined || stop === 'aborted') return { ended: 'error', note: error ?? 'Stopped.', output: null }
    if (text.trim()) steps.push({ role: 'assistant', text })
    if (stop === 'length' && calls.length > 0) return unfinished('A call was cut off at the limit of the output.')
    if (stop !== 'tools') return answered(text)
    messages.push({ role: 'assistant', text, calls, native })
    for (const [index, call] of calls.entries()) {
      const end = await answerCall(call, text)
      if (!end) continue
      steps.push(...calls.slice(index + 1).map(unanswered))
      return end
    }
    return undefined
  }

  const cap = maxSteps + playback.size
  let end: End | undefined
  for (let step = 0; step < cap && !end; step++) {
    const asked = { ...fixed, messages: [...messages], maxOutputTokens: MAX_OUTPUT_TOKENS }
    end = await act(await trace.model(provider, asked, () => provider.respond(asked, { signal })))
  }
  end ??= unfinished(`It had not answered after ${formatCount(cap, 'model call')}.`)
  const ended = cancel.aborted ? 'cancelled' : TRACED_AS[end.ended]
  trace.end({ ended, answer: end.note || (end.output ?? ''), claims: [] })
  const toolCalls = steps.filter(({ role }) => role === 'tool').length
  const unchecked = toolCalls > 0 ? { 'slow-step': INSTANT, 'slow-turn': INSTANT } : undefined
  return { ...end, steps, toolCalls, unchecked, durationMs: performance.now() - began }
}
