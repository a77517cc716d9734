import { setTimeout as sleep } from 'node:timers/promises'
import { DEMO_PROJECT } from '../../cli/demo-agent.ts'
import { answer } from '../shop-agent/agent.ts'
import type { Clock } from '../shop-agent/clock.ts'
import { NEW_RELEASE } from '../shop-agent/releases.ts'
import { messageOf, type Replayed, serveAgent } from '../shop-agent/serve.ts'
import { startTelemetry } from '../shop-agent/telemetry.ts'
import { shopTools } from '../shop-agent/tools.ts'
import { answerAsTold } from './prompted.ts'
import { seededRandom } from './random.ts'
import { scriptedModel } from './scripted-model.ts'
import { asService } from './services.ts'
import { visitorOf } from './visitors.ts'

/** A replay is timed from outside, so its clock is the real one. The model and the tools are 20 times as quick. */
const clock: Clock = { now: Date.now, sleep: (ms) => sleep(ms / 20) }

/** Has the shop's agent listen on a loopback port while `work` goes on. Its spans go to `server`. */
export async function withReplayedAgent(server: string, work: (url: string) => Promise<void>): Promise<void> {
  const telemetry = startTelemetry({ url: `${server}/v1/traces`, service: DEMO_PROJECT, version: NEW_RELEASE.version })
  const random = seededRandom(1)

  async function replay({ case: id, input, history, prompt = NEW_RELEASE.instructions }: Replayed): Promise<string> {
    const { account } = visitorOf(4100, clock.now())
    const model = scriptedModel(clock, random)
    model.cue({ question: input, script: () => answerAsTold(prompt, input, random) })
    const tools = shopTools(account, clock).map((tool) => asService(tool, undefined, clock, random))
    const conversation = { id, customerId: account.customerId, messages: history.map(messageOf) }
    const { text } = await answer({ instructions: prompt, model, tools, clock }, conversation, input)
    await telemetry.flush()
    return text
  }

  const agent = await serveAgent(replay)
  try {
    await work(agent.url)
  } finally {
    agent.close()
    await telemetry.stop()
  }
}
