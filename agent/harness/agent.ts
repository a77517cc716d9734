import type { Wording } from '../wording.ts'
import type { Deliverable } from './deliverable.ts'
import type { Ending, Outcome } from './events.ts'
import type { EventLog } from './log.ts'
import type { Call, Prompt, Provider, Reply } from './provider.ts'
import type { Skill, Tool } from './tool.ts'

/** One job for the harness. */
export interface Agent {
  name: string
  instructions: string
  provider: Provider
  tools: Tool[]
  skills: Skill[]
  settings: Settings
  /** Where an answer cites things by id, and whether each exists. Without it, neither ids nor figures are checked. */
  citationsIn?(answer: string): Promise<{ start: number; end: number; exists: boolean }[]>
  deliverable?: Deliverable
  /** Gives the harness's own prompts. Without it, they are the built-in ones. */
  wording?: Wording
}

export interface Settings {
  /** `inline` has no plan tool: the model writes its plan in its messages. `none` is for a job of one step. */
  plan: 'tool' | 'inline' | 'none'
  maxSteps: number
  /** Input and output, over all the calls of a run. */
  maxTokens: number
  /** Not counting waits for approval. */
  maxSeconds: number
  historyTokens: number
}

export interface Task {
  question: string
  /** Facts that go with the question, such as the time. */
  situation: string
  /** Goes with the question too, and is not vouched for. */
  data?: string
  /** It is in every prompt of the run, and in neither the log nor the trace. */
  memory: string
  project: string | undefined
}

export interface Run {
  agent: Agent
  task: Task
  log: EventLog
  trace: RunTrace
  /** Cancels, or with the reason `SHUTDOWN` cuts off. */
  signal: AbortSignal
  approve(callId: string, signal: AbortSignal): Promise<boolean>
  /** Stands before each model call, for a run whose spending is limited. To refuse one, it cancels the run. */
  pay?: ((prompt: Prompt, call: () => Promise<Reply>) => Promise<Reply>) | undefined
  onBug(error: unknown): void
}

/** Records a run as spans. */
export interface RunTrace {
  traceId: string | null
  model(provider: Provider, prompt: Prompt, respond: () => Promise<Reply>): Promise<Reply>
  tool<Result extends Outcome>(call: Call, run: () => Promise<Result>): Promise<Result>
  approval(action: string, wait: () => Promise<boolean>): Promise<boolean>
  end(ending: Ending): void
}
