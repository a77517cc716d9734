import type { Mark } from '../../store/finding.ts'
import { groupBy } from '../../store/group.ts'
import type { StoredFinding } from '../../store/history.ts'

interface Counts {
  now: number
  after: number
}

interface ChangedTurns {
  turns: number
  examples: (StoredFinding & { mark: Mark | null })[]
}

export interface Comparison {
  flagged: Counts
  added: ChangedTurns
  removed: ChangedTurns
  regraded: number
  marks: Record<Mark, Counts>
  otherRules: (Counts & { rule: string })[]
}

export interface Outcomes {
  now: StoredFinding[]
  after: StoredFinding[]
  marks: Map<string, Mark>
  /** The latest first. */
  turnIds: string[]
}

const MAX_EXAMPLES = 50

/** What a change does to one rule's findings, and in brief to the others'. */
export function compare(ruleId: string, { now, after, marks, turnIds }: Outcomes): Comparison {
  const count = (rule: string, measure: (findings: StoredFinding[]) => number): Counts => ({
    now: measure(ofRule(now, rule)),
    after: measure(ofRule(after, rule)),
  })
  const flagged = (rule: string): Counts => count(rule, (findings) => byTurn(findings).size)
  const marked = (mark: Mark): Counts =>
    count(ruleId, (findings) => findings.filter(({ findingId }) => marks.get(findingId) === mark).length)

  function onlyIn(these: StoredFinding[], those: StoredFinding[]): ChangedTurns {
    const [here, there] = [byTurn(ofRule(these, ruleId)), byTurn(ofRule(those, ruleId))]
    const examples = turnIds.flatMap((turnId) => {
      const findings = there.has(turnId) ? undefined : here.get(turnId)
      if (!findings) return []
      const { findingId, rule, severity, message, spanIds } =
        findings.find((finding) => marks.has(finding.findingId)) ?? findings[0]
      return { turnId, findingId, rule, severity, message, spanIds, mark: marks.get(findingId) ?? null }
    })
    examples.sort((a, b) => Number(b.mark !== null) - Number(a.mark !== null))
    return { turns: examples.length, examples: examples.slice(0, MAX_EXAMPLES) }
  }

  const severities = new Map(now.map(({ findingId, severity }) => [findingId, severity]))
  const isRegraded = ({ findingId, severity }: StoredFinding): boolean =>
    (severities.get(findingId) ?? severity) !== severity
  const others = [...new Set([...now, ...after].map(({ rule }) => rule))].filter((rule) => rule !== ruleId).sort()
  return {
    flagged: flagged(ruleId),
    added: onlyIn(after, now),
    removed: onlyIn(now, after),
    regraded: ofRule(after, ruleId).filter(isRegraded).length,
    marks: { right: marked('right'), wrong: marked('wrong') },
    otherRules: others.map((rule) => ({ rule, ...flagged(rule) })).filter((other) => other.now !== other.after),
  }
}

function ofRule(findings: StoredFinding[], rule: string): StoredFinding[] {
  return findings.filter((finding) => finding.rule === rule)
}

function byTurn(findings: StoredFinding[]): Map<string, [StoredFinding, ...StoredFinding[]]> {
  return groupBy(findings, (finding) => finding.turnId)
}
