import { excerpt } from '../../store/format.ts'
import type { Run } from './agent.ts'
import type { Budget } from './budget.ts'
import { checkClaims, markClaims } from './claims.ts'
import { type Ending, lastRun, ofType } from './events.ts'
import { planOf, withoutInlinePlan } from './plan.ts'

/** The reason to abort a run with when the process is ending. */
export const SHUTDOWN = 'shutdown'
export const CUT_OFF: Ending = {
  ended: 'error',
  cutOff: true,
  answer: 'This answer was cut off, because the server stopped. Ask again to go on.',
  claims: [],
}

const MAX_QUOTED = 1500

/** Adds what the model may have kept quiet about: what is left of its plan, and the changes that were declined. */
export async function conclude(run: Run, ended: Ending['ended'], text: string, lead = ''): Promise<Ending> {
  const events = lastRun(run.log.events)
  const missing = planOf(run)
    .filter(({ state }) => state !== 'done')
    .map(({ text: task, reason }) => `${task}${reason ? ` (blocked: ${reason})` : ''}`)
  const declined = new Set(ofType(events, 'approval_given').flatMap(({ callId, approved }) => (approved ? [] : callId)))
  const unchanged = ofType(events, 'approval_asked').flatMap(({ callId, action }) =>
    declined.has(callId) ? excerpt(action.split('\n')[0] ?? '', 200) : [],
  )
  const written = text.trimEnd() + listOf('Not done', missing)
  const { answer, claims } = markClaims(written, await checkClaims(run, written), lead)
  return { ended, answer: answer + listOf('Not approved, and so not changed', unchanged), claims }
}

function listOf(title: string, items: string[]): string {
  return items.length > 0 ? `\n\n${title}:\n\n${items.map((item) => `- ${item}`).join('\n')}` : ''
}

/** The harness ends the turn for a model that has not, with the best that the model has given. */
export function force(run: Run, why: string): Promise<Ending> {
  const events = lastRun(run.log.events)
  const replies = ofType(events, 'replied')
  const stopped = [`I stopped without a full answer, because ${why}.`, replies.find(({ warning }) => warning)?.warning]
    .filter(Boolean)
    .join(' ')
  const refused = ofType(events, 'finish_refused').at(-1)?.answer
  if (refused) return conclude(run, 'forced', refused, `${stopped} This earlier attempt was sent back:\n\n`)
  const last = excerpt(replies.map(({ text }) => withoutInlinePlan(text)).findLast(Boolean) ?? '', MAX_QUOTED)
  return conclude(run, 'forced', last, `${stopped}${last && ' The last thing that the model wrote:\n\n> '}`)
}

export async function cutShort(run: Run, budget: Budget): Promise<Ending> {
  const { aborted, reason } = run.signal
  if (!aborted) return force(run, `I reached ${budget.timeLimit}`)
  return reason === SHUTDOWN ? CUT_OFF : conclude(run, 'cancelled', 'Stopped.')
}
