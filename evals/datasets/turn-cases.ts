import { Refusal } from '../../agent/refusal.ts'
import { decodeJson, isObject } from '../../store/json.ts'
import type { Happening } from '../../store/recording.ts'
import type { TurnSummary } from '../../store/turn.ts'
import type { Case, Step } from '../case.ts'
import { exchangesOf, happeningsOf, scannedTurn } from '../turns.ts'
import type { Workbench } from '../workbench.ts'
import { complaintsAbout } from './expectations.ts'
import { inferTools } from './inferred.ts'

export interface TurnCases {
  turn: TurnSummary
  /** One for each exchange. */
  all: Case[]
  /** Those that a finding or a thumbs-down is about. */
  flagged: Case[]
}

/** With an issue, only its findings count. */
export type ReadTurn = (turnId: string, issueId?: string) => Promise<TurnCases>

/** Of a session whose prompts were not recorded. */
const MOST_EARLIER_TURNS = 50

/** For one piece of work: it remembers the earlier turns that it has read. */
export function turnReader({ telemetry: { reads, sessions }, record }: Workbench): ReadTurn {
  const told = new Map<string, Happening[]>()

  async function before({ sessionId, project, turnId }: TurnSummary): Promise<Happening[]> {
    const turns = ((await sessions.get(sessionId, project))?.turns ?? []).filter(({ isAgent }) => isAgent)
    const place = turns.findIndex((turn) => turn.turnId === turnId)
    const earlier = turns.slice(Math.max(0, place - MOST_EARLIER_TURNS), Math.max(0, place)).map((turn) => turn.turnId)
    for (const id of earlier)
      if (!told.has(id))
        told.set(id, (await exchangesOf(reads, record, id)).filter(({ input }) => input).flatMap(happeningsOf))
    return earlier.flatMap((id) => told.get(id) ?? [])
  }

  return async (given, issueId) => {
    const detail = await scannedTurn(reads, given)
    const { turn } = detail
    const { project, sessionId, turnId } = turn
    const exchanges = await exchangesOf(reads, record, turnId)
    if (!exchanges.some(({ input }) => input)) throw noInput(turn)
    const earlier = exchanges[0]?.history ? [] : await before(turn)
    const offered = exchanges.find(({ tools }) => tools.length > 0)?.tools
    const inferred = offered
      ? []
      : inferTools([...(exchanges[0]?.history ?? earlier), ...exchanges.flatMap(({ steps }) => steps)].map(stepOf))
    const complaints = complaintsAbout(detail, exchanges, issueId)

    const made = exchanges.flatMap(({ input, system, history, tools, steps, agent, model }, index) => {
      if (!input) return []
      const checks = complaints[index] ?? []
      const defined = (tools.length > 0 ? tools : offered)?.map(({ name, description, schema }) => ({
        name,
        description,
        parameters: schema ?? { type: 'object' },
      }))
      const one: Case = {
        id: index === 0 ? turnId : `${turnId}-${String(index + 1).padStart(3, '0')}`,
        input,
        expect: checks.length > 0 ? checks : [{ type: 'rule' }],
        source: {
          project,
          sessionId,
          turnId,
          ...(exchanges.length > 1 && { exchange: index + 1 }),
          ...(agent && { agent }),
          ...(model && { model }),
          ...(issueId && { issueId }),
        },
        system,
        history: (history ?? earlier).map(stepOf),
        tools: defined ?? inferred,
        recorded: steps.map(stepOf),
      }
      return { one, isFlagged: checks.length > 0 }
    })
    return {
      turn,
      all: made.map(({ one }) => one),
      flagged: made.flatMap(({ one, isFlagged }) => (isFlagged ? one : [])),
    }
  }
}

export function stepOf(happening: Happening): Step {
  if (happening.role !== 'tool') return happening
  const { role, tool, arguments: given, result, failed } = happening
  const [named, data] = [decodeJson(given ?? ''), decodeJson(result ?? '')]
  // JSON reads better in a file, but a replay must give the model the very text that it had.
  const isExact = typeof data === 'object' && JSON.stringify(data) === result
  return {
    role,
    tool,
    arguments: isObject(named) ? named : given || {},
    result: isExact ? data : result,
    ...(failed && { failed }),
  }
}

function noInput({ turnId, isAgent }: TurnSummary): Refusal {
  if (!isAgent)
    return new Refusal('invalid', `the trace ${turnId} has no agent, model or tool span`, "Choose an agent's turn.")
  return new Refusal(
    'invalid',
    `the turn ${turnId} does not record what the user said, so it cannot be tried again`,
    'Have the agent record its messages: gen_ai.input.messages, or input.value in OpenInference. ' +
      'Many instrumentations need OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT for that.',
  )
}
