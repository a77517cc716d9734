import type { z } from 'zod'
import type { Run } from '../agent/harness/agent.ts'
import { defineDeliverable, type Examiner } from '../agent/harness/deliverable.ts'
import { ofType } from '../agent/harness/events.ts'
import { passingLog } from '../agent/harness/log.ts'
import { begin, runAgent } from '../agent/harness/loop.ts'
import type { Provider } from '../agent/harness/provider.ts'
import type { Workbench } from './workbench.ts'

export interface Asking<Schema extends z.ZodObject> extends Pick<Run, 'signal' | 'pay'> {
  /** Its name in the project of our own traces. */
  agent: string
  provider: Provider
  /** They hold nothing from a trace. */
  instructions: string
  /** The task in a line. */
  question: string
  /** Sent as JSON, and marked as data. */
  data: object
  /** What the model hands in. It must have a text `answer`. */
  input: Schema
  /** Sends back what the schema cannot refuse. */
  examine?(given: z.output<Schema>, examiner: Pick<Examiner, 'fault' | 'doubt'>): void | Promise<void>
}

export type Asked<Result> = { traceId: string | undefined } & (
  | { result: Result; error?: undefined }
  | { result?: undefined; error: string }
)

const SETTINGS = { plan: 'none', maxSteps: 3, maxTokens: 1_000_000, maxSeconds: 300, historyTokens: 200_000 } as const

/** Has a model with no tools fill in a schema. It goes through the harness, so it is traced, and mended if malformed. */
export async function askModel<Schema extends z.ZodObject>(
  { tracer, onError }: Pick<Workbench, 'tracer' | 'onError'>,
  { agent: name, provider, instructions, question, data, input, examine, signal, pay }: Asking<Schema>,
): Promise<Asked<z.output<Schema>>> {
  const deliverable = defineDeliverable({
    description: 'Hands in your work.',
    input,
    async examine(given, examiner) {
      await examine?.(given, examiner)
      return given
    },
  })
  const run: Run = {
    agent: { name, instructions, provider, tools: [], skills: [], settings: SETTINGS, deliverable },
    task: { question, situation: '', data: JSON.stringify(data), memory: '', project: undefined },
    log: await passingLog(),
    trace: (await tracer()).start({ agent: name, sessionId: undefined, user: undefined, question }),
    signal,
    pay,
    approve: async () => false,
    onBug: onError,
  }
  await begin(run)
  const { result, answer, ended } = await runAgent(run)
  const traceId = run.trace.traceId ?? undefined
  if (result) return { result: result as z.output<Schema>, traceId }
  const isMute = ended === 'forced' && ofType(run.log.events, 'tool_done').length === 0
  const refused = `${provider.model} never handed in a result by calling finish. Choose a model that can call tools.`
  return { error: isMute ? refused : answer, traceId }
}
