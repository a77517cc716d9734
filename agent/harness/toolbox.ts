import { z } from 'zod'
import { excerpt } from '../../store/format.ts'
import type { Run } from './agent.ts'
import { parametersOf, readArguments } from './arguments.ts'
import { type Budget, estimateTokens } from './budget.ts'
import { type AgentEvent, callsIn, type Outcome, ofType } from './events.ts'
import { finishSpec } from './gate.ts'
import { CLOSING, closeItems, planTool } from './plan.ts'
import { fitResult, MAX_RESULT } from './preview.ts'
import type { Call, Reply, ToolSpec } from './provider.ts'
import { defineTool, type Tool, ToolError } from './tool.ts'

const MAX_ERROR = 2000
const LOAD_SKILL = 'load_skill'

function skillTool({ agent: { skills, settings } }: Run): Tool {
  return defineTool({
    name: LOAD_SKILL,
    description: "Gives you a skill's instructions and its tools.",
    input: z.object({ name: z.string() }),
    async run({ name }) {
      const skill = skills.find((one) => one.name === name)
      if (!skill)
        throw new ToolError(`there is no skill ${name}`, `The skills are ${skills.map((one) => one.name).join(', ')}.`)
      if (estimateTokens(skill.instructions) > settings.historyTokens / 2)
        throw new ToolError(`${name} is too long for this model's history`, 'Go on without it.')
      return { value: skill.instructions }
    },
  })
}

/** The agent's own, and those of the skills that this log has loaded. */
function workingTools({ agent, log }: Run): Tool[] {
  const loaded = new Set(ofType(log.events, 'tool_done').map(({ skill }) => skill))
  return [...new Set([...agent.tools, ...agent.skills.flatMap(({ name, tools }) => (loaded.has(name) ? tools : []))])]
}

function toolsOf(run: Run): Tool[] {
  const { skills, settings } = run.agent
  return [
    ...workingTools(run),
    ...(skills.length > 0 ? [skillTool(run)] : []),
    ...(settings.plan === 'tool' ? [planTool(run)] : []),
  ]
}

export function specsOf(run: Run): ToolSpec[] {
  const closing = run.agent.settings.plan === 'tool' ? CLOSING.shape : {}
  return [...toolsOf(run), finishSpec(run)].map(({ name, description, input }) => ({
    name,
    description,
    parameters: parametersOf(z.object({ ...input.shape, ...closing })),
  }))
}

/** Some servers number the calls of each reply from 0, and results are found by their call's id. */
export function withOwnIds(reply: Reply, events: readonly AgentEvent[]): Reply {
  const taken = new Set(callsIn(events).map(({ id }) => id))
  const calls = reply.calls.map((call) => {
    const id = taken.has(call.id) ? `call_${events.length}_${taken.size}` : call.id
    taken.add(id)
    return { ...call, id }
  })
  return calls.every(({ id }, index) => id === reply.calls[index]?.id) ? reply : { ...reply, calls, native: undefined }
}

export function refuse(error: string, hint: string): Outcome {
  return { ok: false, text: JSON.stringify({ error: excerpt(error, MAX_ERROR), hint: excerpt(hint, MAX_ERROR) }) }
}

/** Logs and traces a call's result. Whatever goes wrong in it goes back to the model as that result. */
export async function answerCall(run: Run, call: Call, work: () => Promise<Outcome>): Promise<void> {
  const began = Date.now()
  const outcome = await run.trace.tool(call, () =>
    work().catch((error) => {
      if (error instanceof ToolError) return refuse(error.message, error.hint)
      run.onBug(error)
      return refuse(
        'the tool failed, through a fault in Tracehound',
        'Get the same from another tool, or say that you could not.',
      )
    }),
  )
  await run.log.append({
    type: 'tool_done',
    callId: call.id,
    tool: call.tool,
    durationMs: Date.now() - began,
    ...outcome,
  })
}

export async function execute(run: Run, call: Call, budget: Budget): Promise<Outcome> {
  const { agent, task, log } = run
  const tool = toolsOf(run).find(({ name }) => name === call.tool)
  if (!tool) {
    const skill = agent.skills.find(({ tools }) => tools.some(({ name }) => name === call.tool))
    if (skill) return refuse(`${call.tool} is not loaded`, `Call ${LOAD_SKILL} with the name ${skill.name} first.`)
    return refuse(
      `there is no tool ${call.tool}`,
      `The tools are ${specsOf(run)
        .map(({ name }) => name)
        .join(', ')}.`,
    )
  }
  const input = readArguments(tool.input, call) as never
  await closeItems(run, readArguments(CLOSING, call))
  if (
    tool.approval &&
    !(await isApproved(run, call, await unlessStopped(tool.approval(input), budget.signal), budget))
  ) {
    return {
      ok: true,
      text: 'The person did not approve this, so nothing was changed. Do not ask again unless they tell you to.',
    }
  }

  const working = tool.run(input, { signal: budget.signal, readFile: log.readFile, project: task.project })
  // A change that was approved is seen through, so that its result is true.
  const { value, view } = await (tool.approval ? working : unlessStopped(working, budget.signal))
  if (tool.name === LOAD_SKILL) return { ok: true, text: String(value), skill: (input as { name: string }).name }
  const handle = `r${ofType(log.events, 'tool_done').filter((done) => done.handle).length + 1}`
  const { text, whole } = fitResult(value, Math.min(MAX_RESULT, agent.settings.historyTokens), handle)
  if (whole !== undefined) await log.saveFile(handle, whole)
  return {
    ok: true,
    text,
    view,
    isEvidence: workingTools(run).includes(tool),
    handle: whole === undefined ? undefined : handle,
  }
}

async function isApproved(
  { log, trace, approve }: Run,
  { id: callId }: Call,
  description: string,
  budget: Budget,
): Promise<boolean> {
  const action = visible(description)
  // The wait begins before anyone hears of it, so that no decision can come too early.
  const decision = approve(callId, budget.signal)
  await log.append({ type: 'approval_asked', callId, action })
  const approved = await budget.paused(() => trace.approval(action, () => decision))
  await log.append({ type: 'approval_given', callId, approved })
  return approved
}

/** A person must see all that they approve, so what has no shape of its own is written as an escape. */
function visible(text: string): string {
  return text
    .toWellFormed()
    .replace(/(?![\n\t]|\r\n)[\p{Cc}\p{Cf}]/gu, (one) => `\\u{${one.codePointAt(0)?.toString(16)}}`)
}

/** Not every read can be interrupted, and a run that is stopped does not wait for one. */
function unlessStopped<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(new ToolError('stopped before it was done', 'Call it again if it is needed.'))
    if (signal.aborted) stop()
    signal.addEventListener('abort', stop)
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop))
  })
}
