import { z } from 'zod'
import type { Run } from './agent.ts'
import { readArguments } from './arguments.ts'
import { checkClaims, conclude } from './endings.ts'
import { type Ending, lastRun, type Outcome, ofType } from './events.ts'
import { BLOCKING, CLOSING, closeItems, planOf, readInlinePlan, withoutInlinePlan } from './plan.ts'
import type { Call, Draft } from './provider.ts'
import type { Tool } from './tool.ts'

export const FINISH = 'finish'
export const MAX_BOUNCES = 3

const UNSUPPORTED = 'in no tool result and not in the question'
const UNKNOWN = 'These ids do not exist'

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
  const claims = await checkClaims(run, answer)

  const refusals = ofType(lastRun(run.log.events), 'finish_refused')
  const open = planOf(run).filter(({ state }) => state === 'open')
  const failed = (kind: 'figure' | 'id'): string[] => [
    ...new Set(
      claims
        .filter((claim) => !claim.verified && claim.kind === kind)
        .map(({ start, end }) => answer.slice(start, end)),
    ),
  ]
  // A model that could not back a claim when asked will not do so when asked again.
  const wasAsked = refusals.some(({ reasons }) =>
    reasons.some((reason) => reason.includes(UNSUPPORTED) || reason.includes(UNKNOWN)),
  )
  const [figures, ids] = wasAsked ? [[], []] : [failed('figure'), failed('id')]
  const reasons = [
    open.length > 0 &&
      `These items are open: ${open.map(({ id, text }) => `${id}. ${text}`).join('; ')}. Do them, or close them as done or blocked.`,
    figures.length > 0 &&
      `These figures are ${UNSUPPORTED}: ${figures.join(', ')}. Have a tool compute them, or leave them out.`,
    ids.length > 0 && `${UNKNOWN}: ${ids.join(', ')}. Copy ids from tool results.`,
  ].filter((reason) => reason !== false)

  if (reasons.length > 0 && refusals.length < MAX_BOUNCES && !isLastStep) {
    await run.log.append({ type: 'finish_refused', reasons })
    return { outcome: { ok: true, text: `Not delivered. ${reasons.join(' ')} Then call ${FINISH} again.` } }
  }
  return {
    outcome: { ok: true, text: 'Delivered.' },
    ending: conclude(run, open.length > 0 ? 'forced' : 'finished', answer, claims),
  }
}

/** From arguments that are still being written. */
export function answerSoFar(calls: Draft['calls']): string {
  const written = calls.find(({ tool }) => tool === FINISH)?.arguments ?? ''
  const [, text = ''] =
    /"answer"\s*:\s*"((?:[^"\\]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*)/.exec(written.slice(0, 30_000)) ?? []
  return JSON.parse(`"${text.replace(/\p{Cc}/gu, ' ')}"`)
}
