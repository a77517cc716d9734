import { z } from 'zod'
import { excerpt } from '../../store/format.ts'
import type { Run } from './agent.ts'
import { readArguments } from './arguments.ts'
import { checkClaims } from './claims.ts'
import { conclude } from './endings.ts'
import { type Ending, lastRun, type Outcome, ofType } from './events.ts'
import { BLOCKING, CLOSING, closeItems, planOf, readInlinePlan, withoutInlinePlan } from './plan.ts'
import type { Call, Draft } from './provider.ts'
import type { Tool } from './tool.ts'

export const FINISH = 'finish'
export const MAX_BOUNCES = 3

const MAX_LISTED = 20

const answerOnly = z.object({ answer: z.string().trim().min(1).max(20_000).describe('For the person, in Markdown') })
const withPlan = answerOnly.extend({ ...CLOSING.shape, ...BLOCKING.shape })

export function finishSpec({ agent }: Run): Pick<Tool, 'name' | 'description' | 'input'> {
  return {
    name: FINISH,
    description: 'Ends your turn with the answer. Nothing else does. Its figures and ids are checked against the data.',
    input: agent.settings.plan === 'tool' ? withPlan : answerOnly,
  }
}

/** Lets the turn end, or sends the model back to work. */
export async function judgeFinish(
  run: Run,
  call: Call,
  isLastStep: boolean,
): Promise<{ outcome: Outcome; ending?: Ending }> {
  const given = readArguments(withPlan, call)
  await closeItems(run, given)
  await readInlinePlan(run, { text: given.answer, thoughts: '' })
  const answer = withoutInlinePlan(given.answer) || given.answer

  const events = lastRun(run.log.events)
  const refusals = ofType(events, 'finish_refused')
  // A model that could not back a claim when asked will not do so when asked again.
  const doubts = refusals.some(({ forClaims }) => forClaims) ? [] : await doubtsAbout(run, answer)
  const gaps = gapsIn(run)
  const reasons = [...gaps, ...doubts]
  if (reasons.length > 0 && refusals.length < MAX_BOUNCES && !isLastStep) {
    await run.log.append({ type: 'finish_refused', answer, reasons, forClaims: doubts.length > 0 })
    return { outcome: { ok: true, text: `Not delivered. ${reasons.join(' ')} Then call ${FINISH} again.` } }
  }
  return {
    outcome: { ok: true, text: 'Delivered.' },
    ending: await conclude(run, gaps.length > 0 ? 'forced' : 'finished', answer),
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

async function doubtsAbout(run: Run, answer: string): Promise<string[]> {
  const claims = await checkClaims(run, answer)
  const [figures, ids] = ['figure', 'id'].map((wanted) => {
    const failed = claims.flatMap(({ kind, verified, start, end }) =>
      !verified && kind === wanted ? excerpt(answer.slice(start, end), 100) : [],
    )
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
