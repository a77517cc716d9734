import type { Rulebook } from '../../rules/rulebook.ts'
import type { Dialect } from '../../store/dialects.ts'
import type { Telemetry } from '../../store/telemetry.ts'
import type { Tool } from '../harness/tool.ts'
import { chart } from './chart.ts'
import { compare } from './compare.ts'
import { grep } from './grep.ts'
import { issuesTool } from './issues.ts'
import { jq } from './jq.ts'
import { latencyBreakdown } from './latency-breakdown.ts'
import { readSpan } from './read-span.ts'
import { readTurn } from './read-turn.ts'
import { rulesTool } from './rules.ts'
import { runSql } from './run-sql.ts'
import { saveRule } from './save-rule.ts'
import { schema } from './schema.ts'
import { setIssueState } from './set-issue-state.ts'
import { testRule } from './test-rule.ts'
import { turnOutline } from './turn-outline.ts'

export interface Toolkit {
  dialect: Dialect
  /** In every prompt. */
  always: Tool[]
  /** Those that a skill can bring. */
  onDemand: Tool[]
}

export function createToolkit({ telemetry, rulebook }: { telemetry: Telemetry; rulebook: Rulebook }): Toolkit {
  const { sql, reads, issues } = telemetry
  return {
    dialect: sql.dialect,
    always: [
      runSql(sql),
      schema(telemetry),
      issuesTool(telemetry, rulebook),
      turnOutline(reads),
      readSpan(reads),
      chart(sql),
      jq(),
      grep(),
      setIssueState(issues),
    ],
    onDemand: [
      compare(telemetry),
      latencyBreakdown(telemetry),
      readTurn(telemetry),
      rulesTool(telemetry, rulebook),
      testRule(telemetry),
      saveRule(telemetry, rulebook),
    ],
  }
}
