import './cases.css'
import { useNavigate, useSearch } from '@tanstack/react-router'
import { type ReactNode, useEffect, useRef } from 'react'
import type { Results } from '../../api/types.ts'
import type { CaseRow } from '../data/experiments.ts'
import { useCommand } from '../keys/commands.ts'
import { Badge } from '../ui/Badge.tsx'
import { formatCount } from '../ui/format.ts'
import { Pager } from '../ui/Pager.tsx'
import { Section } from '../ui/Section.tsx'
import { Segmented } from '../ui/Segmented.tsx'
import { CaseDetail } from './CaseDetail.tsx'
import { casesFor, changeIn } from './case-filters.ts'
import { type ExperimentSearch, FILTERS } from './search.ts'
import { CHANGE_TONES } from './words.ts'

const PAGE = 100

export function Cases({ results: { experiment, cases } }: { results: Results }): ReactNode {
  const search = useSearch({ from: '/experiments/$experimentId' })
  const navigate = useNavigate({ from: '/experiments/$experimentId' })
  const go = (changed: ExperimentSearch): Promise<void> =>
    navigate({ search: (now: ExperimentSearch) => ({ ...now, ...changed }), replace: true, resetScroll: false })
  const rivals = experiment.variants.map(({ name }, value) => ({ value, label: name })).slice(1)
  const place = rivals.find(({ value }) => value === search.variant)?.value ?? Math.min(1, rivals.length)
  const listed = casesFor(cases, place, search.show)
  const at = Math.max(
    0,
    listed.findIndex(({ caseId }) => caseId === search.case),
  )
  const selected = listed[at]
  const first = at - (at % PAGE)
  const stepTo = (index: number): (() => void) | undefined =>
    listed[index] && (() => go({ case: listed[index]?.caseId }))
  useCommand({ label: 'Next case', keys: 'j', run: () => stepTo(at + 1)?.() })
  useCommand({ label: 'Previous case', keys: 'k', run: () => stepTo(at - 1)?.() })

  const filters = [undefined, ...FILTERS].flatMap((value) => {
    const count = casesFor(cases, place, value).length
    const isStanding = value === search.show || (place > 0 && (value === 'broken' || value === 'fixed'))
    const title = (value ?? 'all').replace(/^./, (letter) => letter.toUpperCase())
    return count > 0 || isStanding ? { value, label: `${title} ${formatCount(count)}` } : []
  })
  return (
    <Section title="Cases">
      <div className="actions">
        {rivals.length > 1 && (
          <Segmented
            label="Beside the baseline"
            choices={rivals}
            value={place}
            onChange={(variant) => go({ variant })}
          />
        )}
        <Segmented
          label="Show"
          choices={filters}
          value={search.show}
          onChange={(show) => go({ show, case: undefined })}
        />
      </div>
      {selected ? (
        <div className="trial-cases">
          <div>
            <CaseList
              rows={listed.slice(first, first + PAGE)}
              place={place}
              selected={selected}
              onSelect={(caseId) => go({ case: caseId })}
            />
            <Pager
              label="Pages of cases"
              preceding={first}
              shown={Math.min(PAGE, listed.length - first)}
              total={listed.length}
              onPrevious={stepTo(first - PAGE)}
              onNext={stepTo(first + PAGE)}
            />
          </div>
          <CaseDetail experiment={experiment} row={selected} place={place} />
        </div>
      ) : (
        <p className="muted">No case is of this kind.</p>
      )}
    </Section>
  )
}

interface CaseListProps {
  rows: CaseRow[]
  place: number
  selected: CaseRow
  onSelect(caseId: string): void
}

function CaseList({ rows, place, selected, onSelect }: CaseListProps): ReactNode {
  const list = useRef<HTMLOListElement>(null)
  const at = rows.indexOf(selected)
  // scrollIntoView would move the page as well, and take the figures above out of view as it opens.
  useEffect(() => {
    const frame = list.current
    const row = frame?.children[at] as HTMLElement | undefined
    if (!frame || !row) return
    frame.scrollTop = Math.min(
      row.offsetTop,
      Math.max(frame.scrollTop, row.offsetTop + row.offsetHeight - frame.clientHeight),
    )
    if (frame.contains(document.activeElement)) row.querySelector('button')?.focus({ preventScroll: true })
  }, [at])
  return (
    <ol ref={list} aria-label="Cases">
      {rows.map((row) => {
        const change = changeIn(row, place)
        return (
          <li key={row.caseId}>
            <button type="button" aria-current={row === selected} onClick={() => onSelect(row.caseId)}>
              <bdi className="truncate">{row.input || row.caseId}</bdi>
              <span className="muted">
                <Badge tone={change ? CHANGE_TONES[change] : 'neutral'}>{change ?? 'not run yet'}</Badge>
                {change &&
                  [...new Set([0, place])].map((side) => inBrief(row.variants[side]?.outcomes ?? [])).join(' → ')}
                {row.synthetic && ' · synthetic'}
              </span>
            </button>
          </li>
        )
      })}
    </ol>
  )
}

function inBrief(outcomes: string[]): string {
  if (new Set(outcomes).size === 1) return outcomes[0] ?? ''
  return `${outcomes.filter((outcome) => outcome === 'pass').length}/${outcomes.length} pass`
}
