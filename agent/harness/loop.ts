import type { Run } from './agent.ts'
import { type Budget, createBudget } from './budget.ts'
import { callModel } from './call-model.ts'
import { checkpoint, isOverBudget } from './checkpoint.ts'
import { promptOf } from './context.ts'
import { cutShort, force } from './endings.ts'
import { type Ending, lastRun, ofType } from './events.ts'
import { answerSoFar, FINISH, judgeFinish, MAX_BOUNCES } from './gate.ts'
import { planNote, readInlinePlan } from './plan.ts'
import type { Reply } from './provider.ts'
import { limitIfStuck } from './stuck.ts'
import { answerCall, execute, refuse, withOwnIds } from './toolbox.ts'

const NO_CALL = `Text does not end your turn, and nobody has seen it as an answer. If you announced a step, call its tool now. If you are done, call ${FINISH} with the answer.`
const TOO_LONG = 'Your reply hit the output limit, so none of it was carried out. Write less.'
const MAX_CALLS_AT_ONCE = 8

/** Takes one question to its end. It never rejects, and always logs exactly one `ended`. */
export async function runAgent(run: Run): Promise<Ending> {
  const budget = createBudget(run.agent.settings, run.signal)
  const ending = await loop(run, budget).catch((error): Ending => {
    run.onBug(error)
    return { ended: 'error', answer: 'Tracehound failed while answering. Its log has the cause.', claims: [] }
  })
  budget.stop()
  run.trace.end(ending)
  await run.log.append({ type: 'ended', ...ending })
  return ending
}

/** Logs the question, which must be done before the run. */
export function begin({ agent, task: { question, situation, data, project }, log, trace }: Run): Promise<void> {
  return log.append({
    type: 'started',
    question,
    situation,
    data,
    project,
    model: agent.provider.model,
    traceId: trace.traceId,
  })
}

async function loop(run: Run, budget: Budget): Promise<Ending> {
  let repliesWithoutCall = 0
  let nudge = ''
  for (;;) {
    if (isOverBudget(run)) await checkpoint(run, budget)
    const limit = budget.takeStep() ?? limitIfStuck(run.log.events)
    const warning =
      limit &&
      `This is your last step: you have reached ${limit}. Call ${FINISH} now with what you have found, and say what is missing.`
    const note = [nudge, planNote(run), warning].filter(Boolean).join('\n\n')
    if (note) await run.log.append({ type: 'noted', text: note })

    let reply = await ask(run, budget)
    if (reply.stop === 'overflow' && (await checkpoint(run, budget))) reply = await ask(run, budget)
    if (budget.signal.aborted) return cutShort(run, budget)
    if (reply.error !== undefined) return { ended: 'error', answer: reply.error, claims: [] }
    if (reply.stop === 'refusal') return force(run, 'the model declined to go on')

    await readInlinePlan(run, reply)
    const ending = await act(run, reply, budget, Boolean(limit))
    if (ending) return ending
    if (budget.signal.aborted) return cutShort(run, budget)
    if (limit) return force(run, `I reached ${limit}`)

    const malformed = ofType(lastRun(run.log.events), 'tool_done').filter(({ tool, ok }) => tool === FINISH && !ok)
    if (malformed.length > MAX_BOUNCES)
      return force(run, `the model kept calling ${FINISH} with arguments that do not fit`)

    repliesWithoutCall = reply.stop === 'tools' ? 0 : repliesWithoutCall + 1
    if (repliesWithoutCall > MAX_BOUNCES) return force(run, 'the model kept replying without calling a tool')
    nudge = reply.stop === 'tools' ? '' : reply.stop === 'length' ? TOO_LONG : NO_CALL
  }
}

async function ask(run: Run, budget: Budget): Promise<Reply> {
  const { agent, log } = run
  const { prompt, prefix } = promptOf(run)
  const reply = await callModel(run, budget, prompt, async () => {
    const given = await agent.provider.respond(prompt, {
      signal: budget.signal,
      onDraft: ({ text, calls }) => log.draft(text, answerSoFar(calls)),
    })
    return withOwnIds(given, log.events)
  })
  if (reply.error === undefined && reply.stop !== 'aborted') {
    const { text, calls, usage, native, warning } = reply
    const isNews = !ofType(lastRun(log.events), 'replied').some((earlier) => earlier.warning)
    await log.append({ type: 'replied', prefix, text, calls, usage, native, warning: isNews ? warning : undefined })
  }
  return reply
}

/** Every call gets a result. `finish` goes last, so that it is judged on all the work. */
async function act(run: Run, reply: Reply, budget: Budget, isLastStep: boolean): Promise<Ending | undefined> {
  let ending: Ending | undefined
  const calls = reply.calls.toSorted((a, b) => Number(a.tool === FINISH) - Number(b.tool === FINISH))
  for (const [index, call] of calls.entries()) {
    await answerCall(run, call, async () => {
      if (reply.stop !== 'tools') return refuse('not run: the reply was cut off', 'Write less.')
      if (ending || budget.signal.aborted) return refuse('not run: the turn was over', 'Call it again if it is needed.')
      if (call.tool === FINISH) {
        const verdict = await judgeFinish(run, call, isLastStep, budget.signal)
        ending = verdict.ending
        return verdict.outcome
      }
      if (index >= MAX_CALLS_AT_ONCE)
        return refuse(`not run: over ${MAX_CALLS_AT_ONCE} calls at once`, 'Call it next time.')
      return execute(run, call, budget)
    })
  }
  return ending
}
