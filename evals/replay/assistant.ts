import { assistantAgent } from '../../agent/assistant/agent.ts'
import { busiestProjects, type PageContext, pageIn, situationOf } from '../../agent/assistant/instructions.ts'
import { ownTurnsLineIn } from '../../agent/assistant/own-turns.ts'
import type { Agent, Run, RunTrace } from '../../agent/harness/agent.ts'
import { type AgentEvent, lastRun, ofType } from '../../agent/harness/events.ts'
import { passingLog } from '../../agent/harness/log.ts'
import { begin, runAgent } from '../../agent/harness/loop.ts'
import type { Provider } from '../../agent/harness/provider.ts'
import { OWN_PROJECT } from '../../agent/own-project.ts'
import { ASSISTANT_PROMPT_NAME, promptNameOfSkill, type Wording } from '../../agent/wording.ts'
import type { Case, Step } from '../case.ts'
import type { Workbench } from '../workbench.ts'
import type { Attempt, Outcome } from './attempt.ts'
import { argumentsOf, asJson } from './payloads.ts'
import { seedLog } from './seed.ts'
import type { Target } from './target.ts'

const ENDED = { finished: 'answered', forced: 'unfinished', cancelled: 'error', error: 'error' } as const

/** The real harness and the real tools, on the data as it is now. It remembers nothing, and may change nothing. */
export async function replayOnAssistant(
  { replayed, prompt, signal }: Attempt,
  { provider, settings }: { provider: Provider } & Pick<Extract<Target, { type: 'assistant' }>, 'settings'>,
  startTrace: () => RunTrace,
  bench: Workbench,
): Promise<Outcome> {
  const skills = await bench.skills()
  const replaced = prompt?.name.startsWith(promptNameOfSkill('')) ? prompt.name : ASSISTANT_PROMPT_NAME
  if (replaced !== ASSISTANT_PROMPT_NAME && !skills.some(({ name }) => promptNameOfSkill(name) === replaced)) {
    const note = `The assistant has no skill for the prompt ${replaced} to replace.`
    return { ended: 'error', note, output: null, steps: [], durationMs: null }
  }
  const wording: Wording = (name, builtIn) => (prompt && name === replaced ? prompt.text : bench.wording(name, builtIn))
  const given = Object.entries(settings ?? {}).filter(([, value]) => value !== undefined)
  const agent: Agent = await assistantAgent({
    ...bench,
    wording,
    provider,
    skills,
    tools: bench.toolkit.always,
    settings: { ...bench.assistantSettings(), ...Object.fromEntries(given) },
  })

  const log = await passingLog()
  await seedLog(log, replayed.history, agent)
  const told = recordedSituation(replayed)
  const page = pageIn(told) ?? pageOfSource(replayed)
  const projects = await busiestProjects(bench.telemetry.reads)
  const situation = [situationOf(page, projects, new Date()), ownTurnsLineIn(told)].filter(Boolean).join('\n')
  const began = performance.now()
  const run: Run = {
    agent,
    task: { question: replayed.input, situation, memory: '', project: page.project },
    log,
    trace: startTrace(),
    signal,
    approve: async () => false,
    onBug: bench.onError,
  }
  await begin(run)
  const { ended, answer } = await runAgent(run)
  const steps = stepsIn(lastRun(log.events))
  const hasAnswer = ENDED[ended] !== 'error'
  return {
    ended: ENDED[ended],
    note: ended === 'finished' ? '' : (answer.split('\n')[0] ?? ''),
    output: hasAnswer ? answer : null,
    steps: hasAnswer ? [...steps, { role: 'assistant', text: answer }] : steps,
    durationMs: performance.now() - began,
  }
}

/** The harness's note before the question, which for a chat's first is read as part of the system prompt. */
function recordedSituation({ history, system }: Case): string {
  const notes = history.slice(history.findLastIndex(({ role }) => role !== 'system') + 1)
  const texts = notes.flatMap((step) => (step.role === 'system' ? step.text : []))
  return (texts.length === 0 && history.length === 0 ? [system] : texts).join('\n')
}

/** A case that somebody wrote can name the project that its question is about. */
function pageOfSource({ source }: Case): PageContext {
  return source?.project === OWN_PROJECT ? {} : { project: source?.project }
}

function stepsIn(events: AgentEvent[]): Step[] {
  const results = new Map(ofType(events, 'tool_done').map((done) => [done.callId, done]))
  return events.flatMap((event): Step[] => {
    if (event.type === 'noted') return [{ role: 'system', text: event.text }]
    if (event.type === 'compacted') return [{ role: 'system', text: event.summary }]
    if (event.type !== 'replied') return []
    const calls = event.calls.map(({ id, tool, arguments: given }): Step => {
      const done = results.get(id)
      const result = done ? asJson(done.text) : null
      return { role: 'tool', tool, arguments: argumentsOf(given), result, ...(done?.ok === false && { failed: true }) }
    })
    return event.text.trim() ? [{ role: 'assistant', text: event.text }, ...calls] : calls
  })
}
