import type { Assistant } from '../agent/assistant/assistant.ts'
import type { Memories } from '../agent/harness/memory.ts'
import type { Investigator } from '../agent/investigator/investigator.ts'
import type { Models } from '../agent/providers/models.ts'
import type { Spending } from '../agent/spending.ts'
import type { Toolkit } from '../agent/tools/index.ts'
import type { Tracer } from '../agent/tracing.ts'
import type { Intake } from '../collector/intake.ts'
import type { RedactionSettings } from '../collector/redaction/settings.ts'
import type { Evals } from '../evals/index.ts'
import type { Outbox } from '../rules/alerts/outbox.ts'
import type { TargetBook } from '../rules/alerts/target-book.ts'
import type { Engine } from '../rules/engine.ts'
import type { Previewer } from '../rules/preview/preview.ts'
import type { Rulebook } from '../rules/rulebook.ts'
import type { Telemetry } from '../store/telemetry.ts'
import type { Keyring } from './access/keyring.ts'
import type { DataCare } from './data.ts'
import type { Demo } from './demo.ts'

/** What the routes are a thin layer over. */
export interface Services {
  telemetry: Telemetry
  /** The same, but that a replay's turn is found by its id too. */
  anyTurn: Telemetry
  keyring: Keyring
  /** The id by which a ClickHouse database knows this node. */
  owner: string | null
  /** For collectors, which must redact as this node does. */
  redaction(): Promise<RedactionSettings & { salt: string }>
  intake: Intake
  engine: Engine
  rulebook: Rulebook
  outbox: Outbox
  demo: Demo
  data: DataCare
  alertTargets: TargetBook
  preview: Previewer
  assistant: Assistant
  investigator: Investigator
  evals: Evals
  spending: Spending
  models: Models
  memories: Memories
  toolkit: Toolkit
  tracer(): Promise<Tracer>
  /** Where links to this server lead. */
  publicUrl(): string
}
