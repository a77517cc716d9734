import type { Rulebook } from '../../rules/rulebook.ts'
import type { Telemetry } from '../../store/telemetry.ts'
import type { Tool } from '../harness/tool.ts'

export interface Toolkit {
  /** In every prompt. */
  always: Tool[]
  /** Those that a skill can bring. */
  onDemand: Tool[]
}

export function createToolkit(_: { telemetry: Telemetry; rulebook: Rulebook }): Toolkit {
  return { always: [], onDemand: [] }
}
