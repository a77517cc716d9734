import { excerpt } from '../../store/format.ts'
import type { Run } from './agent.ts'
import type { Budget } from './budget.ts'
import { type Claim, type Ending, lastRun, ofType } from './events.ts'
import { figuresIn, supporterOf } from './figures.ts'
import { planOf, withoutInlinePlan } from './plan.ts'

export type CheckedClaim = Claim & { kind: 'figure' | 'id' }

/** The reason to abort a run with when the process is ending. */
export const SHUTDOWN = 'shutdown'
export const CUT_OFF: Ending = {
  ended: 'error',
  cutOff: true,
  answer: 'This answer was cut off, because the server stopped. Ask again to go on.',
  claims: [],
}

const MARK = ' (unverified)'
const MAX_QUOTED = 1500

/** Each cited id must exist, and each figure must be in a tool result of this log or in a question. */
export async function checkClaims({ agent, log }: Run, answer: string): Promise<CheckedClaim[]> {
  const citations = await agent.citationsIn(answer)
  const results = ofType(log.events, 'tool_done').filter(({ isEvidence }) => isEvidence)
  const questions = ofType(log.events, 'started').map(({ question }) => ({ text: question, callId: null }))
  const findSupport = supporterOf([...results.toReversed(), ...questions])
  const figures = figuresIn(answer).map((figure): CheckedClaim => {
    const source = findSupport(figure)
    return {
      kind: 'figure',
      start: figure.start,
      end: figure.end,
      verified: Boolean(source),
      callId: source?.callId ?? null,
    }
  })
  const ids = citations.map(
    ({ start, end, exists }): CheckedClaim => ({ kind: 'id', start, end, verified: exists, callId: null }),
  )
  return [...figures, ...ids].sort((a, b) => a.start - b.start)
}

/** The marks and the list of what is missing go into the text itself, so that no reader can lose them. */
export function conclude(run: Run, ended: Ending['ended'], text: string, claims: Claim[], lead = ''): Ending {
  let [answer, from] = [lead, 0]
  const placed = claims.map(({ start, end, verified, callId }): Claim => {
    answer += text.slice(from, end)
    from = end
    const claim = { start: answer.length - (end - start), end: answer.length, verified, callId }
    if (!verified) answer += MARK
    return claim
  })
  const missing = planOf(run)
    .filter(({ state }) => state !== 'done')
    .map(({ text: task, reason }) => `- ${task}${reason ? ` (blocked: ${reason})` : ''}`)
  const rest = missing.length > 0 ? `\n\nNot done:\n\n${missing.join('\n')}` : ''
  return { ended, answer: (answer + text.slice(from)).trimEnd() + rest, claims: placed }
}

/** The harness ends the turn for a model that has not. */
export async function force(run: Run, why: string): Promise<Ending> {
  const said = ofType(lastRun(run.log.events), 'replied').map(({ text }) => withoutInlinePlan(text))
  const last = excerpt(said.findLast(Boolean) ?? '', MAX_QUOTED)
  const lead = `I stopped without a full answer, because ${why}.${last && ' The last thing that the model wrote:\n\n> '}`
  return conclude(run, 'forced', last, await checkClaims(run, last), lead)
}

export async function cutShort(run: Run, budget: Budget): Promise<Ending> {
  const { aborted, reason } = run.signal
  if (!aborted) return force(run, `I reached ${budget.timeLimit}`)
  return reason === SHUTDOWN ? CUT_OFF : conclude(run, 'cancelled', 'Stopped.', [])
}
