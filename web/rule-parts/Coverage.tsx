import './rule-parts.css'
import type { ReactNode } from 'react'
import type { CoverageGap, RuleInfo } from '../../api/types.ts'
import { useCoverage } from '../data/issues.ts'
import { useProjects } from '../data/projects.ts'
import { usePageSearch } from '../search.ts'
import { CappedList } from '../ui/CappedList.tsx'
import { Facts } from '../ui/Facts.tsx'
import { formatCount, NOTHING, UNKNOWN } from '../ui/format.ts'
import { Section } from '../ui/Section.tsx'
import { Loaded } from '../ui/states.tsx'

function hampers({ rules }: CoverageGap, ruleId: string): boolean {
  return rules.length === 0 || rules.includes(ruleId)
}

/** With no turns nothing is missing, but nothing is covered either. */
function useHasTurns(): boolean {
  const { project } = usePageSearch()
  return useProjects().data?.some((one) => (project ?? one.project) === one.project && one.turns > 0) ?? false
}

export function CoverageCell({ rule }: { rule: RuleInfo }): ReactNode {
  const gaps = useCoverage(usePageSearch().project).data?.filter((gap) => hampers(gap, rule.id))
  const hasTurns = useHasTurns()
  if (!rule.enabled) return <span className="muted">{NOTHING}</span>
  if (gaps?.length) return <span className="rule-coverage">{formatCount(gaps.length, 'gap')}</span>
  // What a SQL rule needs is not known.
  return <span className="muted">{gaps && hasTurns && !rule.custom ? 'no gaps' : UNKNOWN}</span>
}

/** What the telemetry lacks for one rule, or for any. */
export function CoverageSummary({ rule }: { rule?: RuleInfo }): ReactNode {
  const { project } = usePageSearch()
  const query = useCoverage(project)
  const hasTurns = useHasTurns()
  const whenNone = (): string => {
    if (!hasTurns) return 'There are no turns to judge by yet.'
    if (!rule) return 'The telemetry has what the built-in rules need.'
    if (!rule.enabled) return 'Coverage is measured for rules that are switched on.'
    return rule.custom ? 'What a SQL rule needs is not measured.' : 'The telemetry has what this rule needs.'
  }
  return (
    <Section title="Coverage" note="In the last seven days of traffic">
      <Loaded query={query}>
        {(all) => {
          const gaps = rule ? all.filter((gap) => hampers(gap, rule.id)) : all
          if (gaps.length === 0) return <p className="muted">{whenNone()}</p>
          return (
            <CappedList className="rows" items={gaps} step={6}>
              {(gap) => (
                <li key={`${gap.gap} ${gap.project}`}>
                  <div className="row-main">
                    <strong className="rule-coverage">{gap.problem}</strong>
                    {gap.remedy && <p>Remedy: {gap.remedy}</p>}
                    <Facts
                      facts={{
                        Project: project ? null : gap.project,
                        Missing: `${formatCount(gap.missing)} of ${formatCount(gap.total)}`,
                        Limits: rule ? null : gap.rules.join(', ') || 'every rule',
                      }}
                    />
                  </div>
                </li>
              )}
            </CappedList>
          )
        }}
      </Loaded>
    </Section>
  )
}
