import './variants.css'
import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { Experiment, Results } from '../../api/types.ts'
import type { Comparison, Summary, Variant } from '../data/experiments.ts'
import { usePageSearch } from '../search.ts'
import { Badge } from '../ui/Badge.tsx'
import { formatCount, formatDuration, formatPercent, formatUsd, NOTHING, UNKNOWN } from '../ui/format.ts'
import { type Column, Table } from '../ui/Table.tsx'
import { SwitchPrompt } from './SwitchPrompt.tsx'
import { describeTarget, formatPassRate, formatShift, type Measure, shiftOf, undecidedIn } from './words.ts'

interface Row {
  place: number
  variant: Variant
  summary: Summary
  comparison: Comparison | null
}

const MEASURES: Record<Measure, { title: string; format(value: number): string }> = {
  quality: { title: 'Pass rate', format: formatPercent },
  durationMs: { title: 'Time per turn', format: formatDuration },
  costUsd: { title: 'Cost per turn', format: formatUsd },
  tokens: { title: 'Tokens per turn', format: formatCount },
}

export function Variants({ results: { experiment, variants } }: { results: Results }): ReactNode {
  const rows = variants.map((figures, place) => ({ ...figures, place, variant: experiment.variants[place] as Variant }))
  const columns: Column<Row>[] = [
    { title: 'Variant', cell: (row) => <Heading {...row} experiment={experiment} /> },
    ...Object.entries(MEASURES).map(([measure, { title }]) => ({
      title,
      width: 176,
      cell: (row: Row) => <Figure {...row} measure={measure as Measure} />,
    })),
  ]
  return (
    <div className="variants">
      <Table label="Variants" columns={columns} rows={rows} keyOf={({ variant }) => variant.name} />
      {rows.length > 1 && (
        <p className="muted">
          Figures are means. Under each is the change from the baseline on the same cases, with its 95% interval; for
          time, cost and tokens, in a typical case. An interval takes 6 independent cases, and holds however the
          undecided trials would have gone.
        </p>
      )}
    </div>
  )
}

function Heading({ place, variant, summary, comparison, experiment }: Row & { experiment: Experiment }): ReactNode {
  const { project } = usePageSearch()
  const { name, prompt } = variant
  const { pass, fail } = summary.trials
  return (
    <div className="row-title">
      <div>
        <strong>
          <bdi>{name}</bdi>
        </strong>
        {place === 0 && experiment.variants.length > 1 && <Badge>baseline</Badge>}
        {comparison &&
          (['fixed', 'broken'] as const).map(
            (show) =>
              comparison.cases[show].length > 0 && (
                <Link
                  key={show}
                  from="/experiments/$experimentId"
                  search={{ project, variant: place, show }}
                  resetScroll={false}
                >
                  <Badge tone={show === 'fixed' ? 'good' : 'high'}>
                    {formatCount(comparison.cases[show].length)} {show}
                  </Badge>
                </Link>
              ),
          )}
      </div>
      <p className="muted">
        {describeTarget(variant)} ·{' '}
        {prompt && prompt.version !== null ? (
          <Link
            to="/prompts/$name"
            params={{ name: prompt.name }}
            search={{ project, version: prompt.version }}
            className="link"
          >
            {prompt.name} v{prompt.version}
          </Link>
        ) : prompt ? (
          'a prompt that is not stored'
        ) : (
          'the recorded prompt'
        )}
      </p>
      <div className="muted">
        {formatCount(pass)} passed, {formatCount(fail)} failed
        {undecidedIn(summary.trials).map((words) => (
          <Badge key={words} tone="medium">
            {words}
          </Badge>
        ))}
      </div>
      <SwitchPrompt variant={variant} comparison={comparison} experiment={experiment} />
    </div>
  )
}

function Figure({ summary, comparison, measure }: Row & { measure: Measure }): ReactNode {
  const mean = measure === 'quality' ? null : summary[measure]
  const figure = measure === 'quality' ? formatPassRate(summary) : mean === null ? null : MEASURES[measure].format(mean)
  const hasTrials = summary.passRate !== null
  return (
    <div className="variant-measure">
      {figure ? <strong>{figure}</strong> : <span className="muted">{hasTrials ? UNKNOWN : NOTHING}</span>}
      {figure && comparison && <Against comparison={comparison} measure={measure} />}
    </div>
  )
}

function Against({ comparison, measure }: { comparison: Comparison; measure: Measure }): ReactNode {
  const shift = shiftOf(comparison, measure)
  const [value, interval] = formatShift(shift, measure)
  const { cases, baseline } = comparison[measure]
  const tried = Object.values(comparison.cases).flat().length
  return (
    <>
      {value && (
        <span>
          {value} {interval && <span className="muted">({interval})</span>}
        </span>
      )}
      <Badge tone={shift.tone}>{shift.verdict}</Badge>
      {cases < tried && (
        <span className="muted">
          on {formatCount(cases)} of {formatCount(tried, 'case')}
          {baseline !== null && `, where the baseline has ${MEASURES[measure].format(baseline)}`}
        </span>
      )}
    </>
  )
}
