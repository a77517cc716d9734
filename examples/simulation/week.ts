import { DEMO_PROJECT, type DemoProgress } from '../../cli/demo-agent.ts'
import { answer, type Conversation } from '../shop-agent/agent.ts'
import { NEW_RELEASE, OLD_RELEASE } from '../shop-agent/releases.ts'
import { startTelemetry } from '../shop-agent/telemetry.ts'
import { shopTools } from '../shop-agent/tools.ts'
import { simulatedClock } from './clock.ts'
import { repeatableIds } from './ids.ts'
import { type PlannedSession, planWeek } from './plan.ts'
import { type Random, seededRandom } from './random.ts'
import { scriptedModel } from './scripted-model.ts'
import { asService } from './services.ts'

/** What a turn was meant to show. It is not on the spans: Tracehound has to find that out for itself. */
export interface SentTurn {
  traceId: string
  scenario: string
  healthy: boolean
}

export interface SentWeek {
  sessions: number
  turns: SentTurn[]
  spans: number
}

const SEED = 2718
/** The batch processor drops spans once its queue is full, and simulated time would fill it faster than it drains. */
const FLUSH_AFTER_SPANS = 200

/**
 * Runs the agent through the week that ends at `now`. Resolves once the server at `url` has every span. They go as an
 * import, so that the week's faults set off no alerts.
 */
export async function sendWeek(
  url: string,
  now: number = Date.now(),
  onProgress?: (progress: DemoProgress) => void,
): Promise<SentWeek> {
  const random = seededRandom(SEED)
  const sessions = planWeek(now, random)
  const sent: SentWeek = { sessions: sessions.length, turns: [], spans: 0 }
  const idGenerator = repeatableIds(now)

  for (const release of [OLD_RELEASE, NEW_RELEASE]) {
    const telemetry = startTelemetry({
      url: `${url}/api/import`,
      service: DEMO_PROJECT,
      version: release.version,
      idGenerator,
    })
    try {
      let flushed = 0
      for (const session of sessions.filter((planned) => planned.release === release)) {
        sent.turns.push(...(await play(session, random)))
        if (telemetry.spansEnded() - flushed < FLUSH_AFTER_SPANS) continue
        flushed = telemetry.spansEnded()
        await telemetry.flush()
        onProgress?.({ done: sessions.indexOf(session) + 1, total: sessions.length })
      }
      sent.spans += telemetry.spansEnded()
    } finally {
      await telemetry.stop()
    }
  }
  return sent
}

async function play({ start, release, visitor, turns }: PlannedSession, random: Random): Promise<SentTurn[]> {
  const clock = simulatedClock(start)
  const model = scriptedModel(clock, random)
  const inMemory = shopTools(visitor.account, clock)
  const conversation: Conversation = { id: random.id('chat'), customerId: visitor.account.customerId, messages: [] }
  const sent: SentTurn[] = []

  for (const { name, healthy, scenario } of turns) {
    const turn = scenario(visitor, random)
    model.cue(turn)
    const tools = inMemory.map((tool) => asService(tool, turn.trouble?.[tool.definition.name], clock, random))
    const agent = { instructions: release.instructions, model, tools, clock }
    const { traceId } = await answer(agent, conversation, turn.question)
    sent.push({ traceId, scenario: name, healthy })
    // The customer reads and types.
    await clock.sleep(random.between(8000, 100_000))
  }
  return sent
}
