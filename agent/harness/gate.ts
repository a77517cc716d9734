import { z } from 'zod'
import { excerpt } from '../../store/format.ts'
import type { Run } from './agent.ts'
import { readArguments } from './arguments.ts'
import { checkClaims } from './claims.ts'
import { type Deliverable, examine, type Unverified, unverifiedIn } from './deliverable.ts'
import { conclude } from './endings.ts'
import { type Ending, lastRun, type Outcome, ofType } from './events.ts'
import { BLOCKING, CLOSING, closeItems, planOf, readInlinePlan, withoutInlinePlan } from './plan.ts'
import type { Call, Draft } from './provider.ts'
import type { Tool } from './tool.ts'

export const FINISH = 'finish'
export const MAX_BOUNCES = 3

const MAX_LISTED = 20

const ANSWER_ONLY: Pick<Deliverable, 'description' | 'input'> = {
  description: 'Ends your turn with the answer. Nothing else does. Its figures and ids are checked against the data.',
  input: z.object({ answer: z.string().trim().min(1).max(20_000).describe('For the person, in Markdown') }),
}
const PLAN_CHANGES = CLOSING.extend(BLOCKING.shape)

export function finishSpec({ agent: { deliverable, settings } }: Run): Pick<Tool, 'name' | 'description' | 'input'> {
  const { description, input } = deliverable ?? ANSWER_ONLY
  return { name: FINISH, description, input: settings.plan === 'tool' ? input.extend(PLAN_CHANGES.shape) : input }
}

/** Lets the turn end, or sends the model back to work. */
export async function judgeFinish(
  run: Run,
  call: Call,
  isLastStep: boolean,
  signal: AbortSignal,
): Promise<{ outcome: Outcome; ending?: Ending }> {
  const given = readArguments((run.agent.deliverable ?? ANSWER_ONLY).input, call)
  const written = String(given.answer)
  await closeItems(run, readArguments(PLAN_CHANGES, call))
  await readInlinePlan(run, { text: written, thoughts: '' })
  const answer = withoutInlinePlan(written) || written
  const { result, faults, doubts, unverified } = await examine(run, { ...given, answer }, signal)
  if (signal.aborted) return { outcome: { ok: true, text: 'Not delivered: the turn was stopped.' } }

  const refusals = ofType(lastRun(run.log.events), 'finish_refused')
  // A model that could not back a claim when asked will not do so when asked again.
  const unbacked = refusals.some(({ forClaims }) => forClaims)
    ? []
    : describeUnverified([...unverifiedIn(answer, await checkClaims(run, answer)), ...unverified])
  const newDoubts = doubts.filter((doubt) => !refusals.some(({ reasons }) => reasons.includes(doubt)))
  const gaps = gapsIn(run)
  const reasons = [...new Set([...gaps, ...faults, ...newDoubts, ...unbacked])]
  const notDelivered = `Not delivered. ${reasons.join(' ')}`
  if (reasons.length > 0 && refusals.length < MAX_BOUNCES && !isLastStep) {
    await run.log.append({ type: 'finish_refused', answer, reasons, forClaims: unbacked.length > 0 })
    return { outcome: { ok: true, text: `${notDelivered} Then call ${FINISH} again.` } }
  }
  if (faults.length > 0) {
    const why = `What the model handed in was refused. ${excerpt(faults.join(' '), 1000)}`
    return { outcome: { ok: true, text: notDelivered }, ending: { ended: 'forced', answer: why, claims: [] } }
  }
  return {
    outcome: { ok: true, text: 'Delivered.' },
    ending: { ...(await conclude(run, gaps.length > 0 ? 'forced' : 'finished', answer)), result },
  }
}

function gapsIn(run: Run): string[] {
  const events = lastRun(run.log.events)
  const open = planOf(run).flatMap(({ id, text, state }) => (state === 'open' ? `${id}. ${text}` : []))
  const thisStep = events.slice(events.findLastIndex(({ type }) => type === 'replied'))
  const isPremature = thisStep.some(
    (event) => (event.type === 'tool_done' && !event.ok) || (event.type === 'approval_given' && !event.approved),
  )
  return [
    open.length > 0 && `These items are open: ${open.join('; ')}. Do them, or close them as done or blocked.`,
    isPremature && 'A call that you sent with this answer did not go through. Read its result.',
  ].filter((gap) => gap !== false)
}

function describeUnverified(unverified: Unverified[]): string[] {
  const [figures, ids] = ['figure', 'id'].map((wanted) => {
    const failed = unverified.flatMap(({ kind, text }) => (kind === wanted ? text : []))
    return [...new Set(failed)].slice(0, MAX_LISTED).join(', ')
  })
  return [
    figures &&
      `These figures are in no tool result and not in the question: ${figures}. Have a tool compute them, in columns named for their unit, or leave them out.`,
    ids && `These ids do not exist: ${ids}. Copy ids from tool results.`,
  ].flatMap((doubt) => doubt || [])
}

/** From arguments that are still being written. */
export function answerSoFar(calls: Draft['calls']): string {
  const written = calls.find(({ tool }) => tool === FINISH)?.arguments ?? ''
  const [, text = ''] =
    /"answer"\s*:\s*"((?:[^"\\]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*)/.exec(written.slice(0, 30_000)) ?? []
  return JSON.parse(`"${text.replace(/\p{Cc}/gu, ' ')}"`)
}
