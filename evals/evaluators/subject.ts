import { Refusal } from '../../agent/refusal.ts'
import type { TurnDetail } from '../../store/reads.ts'
import type { Exchange } from '../../store/recording.ts'
import { tokensOf } from '../../store/turn.ts'
import { type Figures, type Subject, UNREAD } from '../conduct.ts'
import { stepOf } from '../datasets/turn-cases.ts'
import { exchangesOf, happeningsOf, storedTurn } from '../turns.ts'
import type { Workbench } from '../workbench.ts'

const MOST_EARLIER = { turn: 20, session: 200 }

export async function findTurn({ telemetry }: Workbench, given: string): Promise<TurnDetail> {
  const detail = await storedTurn(telemetry.reads, given)
  if (!detail.turn.isAgent)
    throw new Refusal('invalid', `the trace ${given} has no agent, model or tool span`, "Choose an agent's turn.")
  return detail
}

/** A stored turn as a check sees it. It needs no recorded text, since limits and rules can be checked without. */
export async function subjectOf(bench: Workbench, detail: TurnDetail, scope: 'turn' | 'session'): Promise<Subject> {
  const { reads, sessions } = bench.telemetry
  const { turn } = detail
  const [first, ...rest] = await exchangesOf(reads, bench.record, turn.turnId)
  // A turn's context is what its prompt held. A session is read from its turns, as a prompt may have dropped some.
  const told = scope === 'turn' ? first?.history : null
  const turns = told ? [] : ((await sessions.get(turn.sessionId, turn.project))?.turns ?? [])
  const place = turns.findIndex(({ turnId }) => turnId === turn.turnId)
  const preceding = turns.slice(0, Math.max(0, place)).filter(({ isAgent }) => isAgent)
  const read = preceding.slice(-MOST_EARLIER[scope])
  const before: Exchange[] = []
  const earlier = read.length < preceding.length ? [UNREAD] : []
  for (const one of read) {
    before.push(...(await exchangesOf(reads, bench.record, one.turnId)))
    const other = scope === 'session' && (await reads.turn(one.turnId))
    if (other) earlier.push(figuresOf(other))
  }

  const steps = [...(first?.steps ?? []), ...rest.flatMap(happeningsOf)].map(stepOf)
  const answer = steps.at(-1)
  return {
    project: turn.project,
    system: first?.system ?? '',
    history: [...(told ?? (before[0] ?? first)?.history ?? []), ...before.flatMap(happeningsOf)].map(stepOf),
    input: first?.input ?? turn.input ?? '',
    steps,
    // The stored answer is cut short.
    output: turn.output?.endsWith('…') && answer?.role === 'assistant' ? answer.text : turn.output,
    ...figuresOf(detail),
    isPartial: false,
    earlier,
  }
}

function figuresOf({ turn, modelCalls, toolCalls, findings }: TurnDetail): Figures {
  return {
    durationMs: turn.durationMs,
    tokens: tokensOf(turn),
    costUsd: turn.costUsd,
    modelCalls: modelCalls.length,
    toolCalls: toolCalls.length,
    findings: findings.filter(({ model, mark }) => model === null && mark !== 'wrong'),
  }
}
