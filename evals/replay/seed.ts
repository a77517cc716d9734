import type { Agent } from '../../agent/harness/agent.ts'
import { FINISH } from '../../agent/harness/gate.ts'
import type { EventLog } from '../../agent/harness/log.ts'
import { isObject } from '../../store/json.ts'
import type { Step, ToolStep } from '../case.ts'
import { callIdAt, NO_RESULT } from './messages.ts'
import { asText } from './payloads.ts'

/** Writes a case's earlier exchanges as the log of a chat, so that their skills are loaded and their figures count. */
export async function seedLog(log: EventLog, history: Step[], agent: Agent): Promise<void> {
  const tools = new Set([...agent.tools, ...agent.skills.flatMap((skill) => skill.tools)].map(({ name }) => name))
  let notes: string[] = []
  let isOpen = false

  const reply = (text: string, calls: { id: string; tool: string; arguments: string }[]): Promise<void> =>
    log.append({ type: 'replied', prefix: '', text, calls, usage: null, native: undefined, warning: undefined })

  async function end(): Promise<void> {
    if (isOpen) await log.append({ type: 'ended', ended: 'finished', answer: '', claims: [] })
  }

  async function call(step: ToolStep, callId: string): Promise<void> {
    const { tool, arguments: given, result, failed } = step
    await reply('', [{ id: callId, tool, arguments: asText(given) }])
    const isLoading = tool === 'load_skill' && !failed
    const skill = agent.skills.find(({ name }) => isLoading && isObject(given) && given.name === name)
    // A skill is given as it reads now, since that may be the very thing that is tried.
    const text = skill?.instructions ?? (result === null ? NO_RESULT : asText(result))
    const outcome = { ok: !failed, text, skill: skill?.name, isEvidence: !failed && tools.has(tool) }
    await log.append({ type: 'tool_done', callId, tool, durationMs: 0, ...outcome })
  }

  for (const [index, step] of history.entries()) {
    // Those at the very end are this turn's situation, which is written anew.
    if (step.role === 'system') {
      notes.push(step.text.replace(/^<harness>\n|\n<\/harness>$/g, ''))
      continue
    }
    if (step.role === 'user' || !isOpen) {
      await end()
      const question = step.role === 'user' ? step.text : ''
      await log.append({ type: 'started', question, situation: notes.join('\n'), model: '', traceId: null })
      isOpen = true
    } else for (const text of notes) await log.append({ type: 'noted', text })
    notes = []
    const before = history[index - 1]
    // In a chat, the answer is only ever the argument of `finish`.
    const isFinished = before?.role === 'tool' && before.tool === FINISH && !before.failed
    if (step.role === 'tool') await call(step, callIdAt(index))
    else if (step.role === 'assistant' && !isFinished) await reply(step.text, [])
  }
  await end()
}
