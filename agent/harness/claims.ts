import type { Run } from './agent.ts'
import { type Claim, callsIn, ofType } from './events.ts'
import { indexEvidence } from './evidence.ts'
import { figuresIn } from './figures.ts'

const MARK = ' (unverified)'

/** Each cited id must exist, and each figure must be in a tool result of this log or in a question. */
export async function checkClaims({ agent, log }: Run, text: string): Promise<Claim[]> {
  if (!agent.citationsIn) return []
  const asked = new Map(callsIn(log.events).map((call) => [call.id, call.arguments]))
  const results = ofType(log.events, 'tool_done').flatMap((result) =>
    result.isEvidence ? { ...result, asked: asked.get(result.callId) } : [],
  )
  const questions = ofType(log.events, 'started').map(({ question }) => ({ text: question, callId: null }))
  const sourceOf = indexEvidence([...results.reverse(), ...questions])
  const ids = (await agent.citationsIn(text)).map(
    ({ start, end, exists }): Claim => ({ kind: 'id', start, end, verified: exists, callId: null }),
  )
  const figures = figuresIn(text)
    .filter((figure) => !ids.some(({ start, end }) => figure.start < end && figure.end > start))
    .map((figure): Claim => {
      const source = sourceOf(figure)
      return {
        kind: 'figure',
        start: figure.start,
        end: figure.end,
        verified: Boolean(source),
        callId: source?.callId ?? null,
      }
    })
  return [...figures, ...ids].sort((a, b) => a.start - b.start)
}

/** The marks go into the text itself, so that no reader can lose them. `lead` is the harness's own, and goes first. */
export function markClaims(text: string, claims: Claim[], lead: string): { answer: string; claims: Claim[] } {
  let [answer, from] = [lead, 0]
  const placed = claims.map((claim): Claim => {
    answer += text.slice(from, claim.end)
    from = claim.end
    const moved = { ...claim, start: answer.length - (claim.end - claim.start), end: answer.length }
    if (!claim.verified) answer += MARK
    return moved
  })
  return { answer: answer + text.slice(from), claims: placed }
}
