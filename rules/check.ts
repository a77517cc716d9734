import { type Finding, isAtLeast, SEVERITIES } from '../store/finding.ts'
import type { History, Measure, Sample } from '../store/history.ts'
import { stableId } from '../store/ids.ts'
import type { Turn } from '../store/turn.ts'
import { type Recollection, recollect } from './baseline.ts'
import type { Detection, Rule, RuleContext, Target } from './rule.ts'
import type { Resolve } from './settings.ts'
import { isTimeToYield, yieldToOthers } from './slices.ts'
import { totalWaste } from './waste.ts'

export interface Checker {
  rules: Rule[]
  resolve: Resolve
  history: Pick<History, 'samples'>
  /** Told what a rule was given to compare a turn with. */
  onRecalled?(rule: Rule, measure: Measure, samples: Sample[]): void
  /** A rule that throws loses its own findings in that turn, and harms no other. */
  onRuleError(rule: Rule, error: unknown, turn: Turn): void
}

/** Runs the rules on a batch of turns. Each turn's findings come worst first. */
export async function checkTurns(turns: Turn[], checker: Checker): Promise<Finding[]> {
  const inOrder = turns.filter((turn) => turn.isAgent).sort((a, b) => a.startTime - b.startTime)
  const recollection = recollect(checker.history, inOrder)
  const findings: Finding[][] = []
  for (const turn of inOrder) {
    if (isTimeToYield()) await yieldToOthers()
    const found = toFindings(turn, await detect(turn, checker, recollection))
    recollection.record(turn, found.some(spoilsBaseline))
    findings.push(found)
  }
  return findings.flat()
}

/** Baselines learn only from turns that have no such finding. */
export function spoilsBaseline({ severity }: Finding): boolean {
  return isAtLeast(severity, 'medium')
}

type Detected = Detection & { rule: Rule }

async function detect(
  turn: Turn,
  { rules, resolve, onRecalled, onRuleError }: Checker,
  { recent }: Recollection,
): Promise<Detected[]> {
  const within = (target?: Target): Target & { project: string } => ({
    project: turn.project,
    agent: target?.agent ?? turn.agent,
    tool: target?.tool,
  })
  const detected: Detected[] = []
  for (const rule of rules) {
    if (!turn.closed && !rule.judgesOpenTurns) continue
    const context: RuleContext = {
      options: (target) => resolve(rule, within(target)),
      optionsOf: (other, target) => resolve(other, within(target)),
      async recent(measure, name) {
        const samples = await recent(turn, measure, name)
        onRecalled?.(rule, measure, samples)
        return samples
      },
    }
    try {
      const found = rule.check(turn, context)
      // Most rules wait for nothing, and awaiting them would cost more than they do.
      for (const detection of Symbol.iterator in found ? [...found] : await collect(found)) {
        const { enabled, severity = detection.severity } = resolve(rule, within(detection))
        if (enabled) detected.push({ ...detection, severity, rule })
      }
    } catch (error) {
      onRuleError(rule, error, turn)
    }
  }
  return detected
}

async function collect(found: AsyncIterable<Detection>): Promise<Detection[]> {
  const all: Detection[] = []
  for await (const detection of found) all.push(detection)
  return all
}

function toFindings({ project, turnId, topSpanId }: Turn, detections: Detected[]): Finding[] {
  if (detections.length === 0) return []
  const together = totalWaste(detections.flatMap((detection) => detection.waste ?? []))
  const taken = new Map<string, number>()
  const findings = detections.map(({ rule, groupBy, key = groupBy.join('\n'), calls = [], ...detection }): Finding => {
    const ordinal = taken.get(`${rule.id} ${key}`) ?? 0
    taken.set(`${rule.id} ${key}`, ordinal + 1)
    const spanIds = [...new Set(detection.spanIds ?? calls.map((call) => call.spanId))]
    return {
      project,
      turnId,
      findingId: stableId(turnId, rule.id, key, ordinal),
      issueId: detection.issueId ?? stableId(project, rule.id, ...groupBy),
      rule: rule.id,
      severity: detection.severity ?? rule.severity,
      title: detection.title,
      tool: detection.tool ?? null,
      message: detection.message,
      spanIds: spanIds.length > 0 ? spanIds : [topSpanId],
      callIds: calls.map((call) => call.callId),
      ...totalWaste(detection.waste ?? []),
      turnWastedMs: together.wastedMs,
      turnWastedTokens: together.wastedTokens,
      turnWastedUsd: together.wastedUsd,
      model: null,
    }
  })
  return findings.sort((a, b) => SEVERITIES.indexOf(b.severity) - SEVERITIES.indexOf(a.severity))
}
