import type { HasPage } from '../agent/citations.ts'
import type { Settings } from '../agent/harness/agent.ts'
import type { Skill, Tool } from '../agent/harness/tool.ts'
import type { Models } from '../agent/providers/models.ts'
import type { Price, Spending } from '../agent/spending.ts'
import type { Toolkit } from '../agent/tools/index.ts'
import type { Tracer } from '../agent/tracing.ts'
import type { Wording } from '../agent/wording.ts'
import type { Rulebook } from '../rules/rulebook.ts'
import type { Recording } from '../store/recording.ts'
import type { Span } from '../store/span.ts'
import type { Telemetry } from '../store/telemetry.ts'
import type { Workspace } from '../store/workspace.ts'
import type { Tasks } from './tasks.ts'

/** What every part of evals is given. */
export interface Workbench {
  telemetry: Telemetry
  workspace: Workspace
  rulebook: Rulebook
  models: Models
  spending: Spending
  price: Price
  tasks: Tasks
  /** The assistant's, as it has them. Its skills are as their files give them. */
  toolkit: Toolkit
  skills(): Promise<Skill[]>
  assistantSettings(): Settings
  wording: Wording
  /** When one of our own prompts was last switched. 0 if never. */
  switchedAt(name: string): number
  hasPage: HasPage
  /** Reads a turn's conversation from its spans, whatever their dialect. */
  record(spans: [Span, ...Span[]]): Recording
  tracer(): Promise<Tracer>
  /** Where this server takes traces. */
  ownUrl(): string
  onError(error: unknown): void
}

export interface Part {
  /** For skills to bring. One that changes or spends anything asks for approval. */
  tools: Tool[]
  /** Begins its background work. A server that lasts for one command never calls it. */
  start?(): void
  /** Traffic has been scanned. */
  notice?(): void
  stop?(): Promise<void>
}
