import { TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { CoverageGap } from '../../api/types.ts'
import { useCoverage } from '../data/issues.ts'
import { useRules } from '../data/rules.ts'
import { RescanProgress } from '../rule-parts/RescanProgress.tsx'
import { RuleLink } from '../rule-parts/RuleLink.tsx'
import { usePageSearch } from '../search.ts'
import { CappedList } from '../ui/CappedList.tsx'
import { Fold } from '../ui/Fold.tsx'
import { excerpt, formatCount } from '../ui/format.ts'

/** Every reason why the list of issues may be shorter than it should be. */
export function BlindSpots({ startOpen }: { startOpen: boolean }): ReactNode {
  const { project } = usePageSearch()
  const coverage = useCoverage(project)
  const rules = useRules(project)
  const error = coverage.error ?? rules.error
  return (
    <>
      {error && (
        <p className="notice" data-tone="medium" role="status">
          It is not known whether every rule could check: {error.message}.
        </p>
      )}
      {rules.data?.rules.map(
        ({ id, failure }) =>
          failure && (
            <p key={id} className="notice failing-rule" data-tone="high" role="status">
              <TriangleAlert size={14} />
              <span>
                <strong>
                  The rule <RuleLink ruleId={id} /> failed, so some turns are unchecked.
                </strong>{' '}
                {excerpt(failure.error, 160)}
              </span>
            </p>
          ),
      )}
      {coverage.data && coverage.data.length > 0 && <Gaps gaps={coverage.data} startOpen={startOpen} />}
      <RescanProgress rescan={rules.data?.rescan ?? null} />
    </>
  )
}

function Gaps({ gaps, startOpen }: { gaps: CoverageGap[]; startOpen: boolean }): ReactNode {
  const chosen = usePageSearch().project
  const where = [...new Set(gaps.map((gap) => gap.project))].join(', ')
  const summary = (
    <>
      <strong>{formatCount(gaps.length, 'coverage gap')}</strong>
      <span className="truncate">Some rules could not check everything in {where}, so issues may be missing.</span>
    </>
  )
  return (
    <section className="gaps" data-tone="medium" aria-label="Coverage gaps">
      <Fold summary={summary} startOpen={startOpen}>
        <CappedList items={gaps} step={8}>
          {({ project, gap, problem, remedy, rules, missing, total }) => (
            <li key={`${gap} ${project}`}>
              <p>
                <strong>{problem}</strong>
                {remedy && `: ${remedy}`}
              </p>
              <p className="muted">
                {formatCount(missing)} of {formatCount(total)}
                {!chosen && ` in ${project}`}. Limits {rules.length > 0 ? rules.join(', ') : 'every rule'}.
              </p>
            </li>
          )}
        </CappedList>
      </Fold>
    </section>
  )
}
