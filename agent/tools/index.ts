import type { Rulebook } from '../../rules/rulebook.ts'
import type { Telemetry } from '../../store/telemetry.ts'
import type { Tool } from '../harness/tool.ts'
import { chart } from './chart.ts'
import { runSql } from './run-sql.ts'
import { setIssueState } from './set-issue-state.ts'

export interface Toolkit {
  /** In every prompt. */
  always: Tool[]
  /** Those that a skill can bring. */
  onDemand: Tool[]
}

export function createToolkit({ telemetry }: { telemetry: Telemetry; rulebook: Rulebook }): Toolkit {
  return { always: [runSql(telemetry.sql), chart(telemetry.sql), setIssueState(telemetry.issues)], onDemand: [] }
}
