import { type Finding, SEVERITIES } from '../store/finding.ts'
import { stableId } from '../store/ids.ts'
import type { Turn } from '../store/turn.ts'
import type { Detection, Rule, RuleContext, Target } from './rule.ts'
import type { Resolve } from './settings.ts'
import { totalWaste } from './waste.ts'

export interface Checker {
  rules: Rule[]
  resolve: Resolve
  /** A rule that throws loses its own findings in that turn, and harms no other. */
  onRuleError(rule: Rule, turn: Turn, error: unknown): void
}

/** Runs the rules on one turn. The findings come worst first. */
export async function checkTurn(turn: Turn, { rules, resolve, onRuleError }: Checker): Promise<Finding[]> {
  if (!turn.isAgent) return []
  const within = (target?: Target): Target & { project: string } => ({
    project: turn.project,
    agent: target?.agent ?? turn.agent,
    tool: target?.tool,
  })
  const findings: Finding[] = []
  for (const rule of rules) {
    if (!turn.closed && !rule.judgesOpenTurns) continue
    const context: RuleContext = {
      options: (target) => resolve(rule, within(target)),
      optionsOf: (other, target) => resolve(other, within(target)),
    }
    try {
      const detections: Detection[] = []
      for await (const detection of rule.check(turn, context)) {
        const { enabled, severity = detection.severity } = resolve(rule, within(detection))
        if (enabled) detections.push({ ...detection, severity })
      }
      findings.push(...toFindings(turn, rule, detections))
    } catch (error) {
      onRuleError(rule, turn, error)
    }
  }
  return findings.sort((a, b) => SEVERITIES.indexOf(b.severity) - SEVERITIES.indexOf(a.severity))
}

function toFindings({ project, turnId, topSpanId }: Turn, rule: Rule, detections: Detection[]): Finding[] {
  const taken = new Map<string, number>()
  return detections.map(({ groupBy, key = groupBy.join('\n'), calls = [], ...detection }) => {
    const ordinal = taken.get(key) ?? 0
    taken.set(key, ordinal + 1)
    const spanIds = [...new Set(detection.spanIds ?? calls.map((call) => call.spanId))]
    return {
      project,
      turnId,
      findingId: stableId(turnId, rule.id, key, ordinal),
      issueId: stableId(project, rule.id, ...groupBy),
      rule: rule.id,
      severity: detection.severity ?? rule.severity,
      message: detection.message,
      spanIds: spanIds.length > 0 ? spanIds : [topSpanId],
      callIds: calls.map((call) => call.callId),
      ...totalWaste(detection.waste ?? []),
    }
  })
}
