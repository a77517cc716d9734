import './variants.css'
import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { Experiment, Results } from '../../api/types.ts'
import type { Comparison, Summary, Variant } from '../data/experiments.ts'
import { usePageSearch } from '../search.ts'
import { Badge } from '../ui/Badge.tsx'
import { formatCount, formatDuration, formatUsd } from '../ui/format.ts'
import { type Column, Table } from '../ui/Table.tsx'
import { SwitchPrompt } from './SwitchPrompt.tsx'
import { describeTarget, formatPassRate, formatShift, type Measure, shiftOf, undecidedIn } from './words.ts'

interface Row {
  place: number
  variant: Variant
  summary: Summary
  comparison: Comparison | null
}

const MEASURES: { measure: Measure; title: string; figure(summary: Summary): string }[] = [
  { measure: 'quality', title: 'Pass rate', figure: formatPassRate },
  { measure: 'durationMs', title: 'Time a turn', figure: ({ durationMs }) => formatDuration(durationMs) },
  { measure: 'costUsd', title: 'Cost a turn', figure: ({ costUsd }) => formatUsd(costUsd) },
  { measure: 'tokens', title: 'Tokens a turn', figure: ({ tokens }) => formatCount(tokens) },
]

export function Variants({ results: { experiment, variants } }: { results: Results }): ReactNode {
  const rows = variants.map((figures, place) => ({ ...figures, place, variant: experiment.variants[place] as Variant }))
  const columns: Column<Row>[] = [
    { title: 'Variant', cell: (row) => <Heading {...row} experiment={experiment} /> },
    ...MEASURES.map(({ measure, title, figure }) => ({
      title,
      width: 176,
      cell: ({ summary, comparison }: Row) => (
        <div className="variant-measure">
          <strong>{figure(summary)}</strong>
          {comparison && (measure === 'quality' || summary[measure] !== null) && (
            <Against comparison={comparison} measure={measure} />
          )}
        </div>
      ),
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

function Against({ comparison, measure }: { comparison: Comparison; measure: Measure }): ReactNode {
  const shift = shiftOf(comparison, measure)
  const [value, interval] = formatShift(shift, measure)
  const { cases } = comparison[measure]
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
        </span>
      )}
    </>
  )
}
