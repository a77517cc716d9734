import { Link, useNavigate } from '@tanstack/react-router'
import { type ReactNode, useState } from 'react'
import { type EvaluatorSummary, useEvaluatorList } from '../data/evaluators.ts'
import { useCommand } from '../keys/commands.ts'
import { usePageSearch } from '../search.ts'
import { Button } from '../ui/Button.tsx'
import { formatCount, formatPercent, NOTHING } from '../ui/format.ts'
import { Page, PageHeader } from '../ui/Page.tsx'
import { EmptyState, Loaded } from '../ui/states.tsx'
import { type Column, Table } from '../ui/Table.tsx'
import { EvaluatorDialog } from './EvaluatorDialog.tsx'
import { StandingBadge } from './parts.tsx'

const COLUMNS: Column<EvaluatorSummary>[] = [
  { title: 'Evaluator', cell: (evaluator) => <Title evaluator={evaluator} /> },
  {
    title: 'Agreement',
    width: 180,
    cell: ({ standing }) => (standing ? <StandingBadge standing={standing} /> : NOTHING),
  },
  {
    title: 'Live',
    width: 170,
    cell: ({ live }) => (live ? `${formatPercent(live.share)} of ${live.project}` : NOTHING),
  },
  {
    title: 'Pass rate',
    width: 90,
    numeric: true,
    cell: ({ rates }) => (rates.passRate ? formatPercent(rates.passRate.value) : NOTHING),
  },
  { title: 'Scored', width: 90, numeric: true, cell: ({ rates }) => formatCount(rates.passed + rates.failed) },
  { title: 'Errors', width: 80, numeric: true, cell: ({ rates }) => formatCount(rates.errors) },
  { title: 'Version', width: 80, numeric: true, cell: ({ version }) => version },
]

export function EvaluatorsScreen(): ReactNode {
  const { project } = usePageSearch()
  const navigate = useNavigate()
  const [isMaking, setIsMaking] = useState(false)
  useCommand({ label: 'New evaluator', forAdmins: true, keys: 'n', run: () => setIsMaking(true) })
  const button = (
    <Button forAdmins variant="primary" onClick={() => setIsMaking(true)}>
      New evaluator
    </Button>
  )
  return (
    <Page title="Evaluators">
      <PageHeader title="Evaluators" actions={button}>
        <p className="muted">Checks by code and model judges, for experiments and for live traffic.</p>
      </PageHeader>
      <Loaded query={useEvaluatorList(project)}>
        {({ evaluators }) =>
          evaluators.length > 0 ? (
            <Table label="Evaluators" columns={COLUMNS} rows={evaluators} keyOf={({ name }) => name} />
          ) : (
            <EmptyState title="No evaluators yet">
              <p>
                Say what a good turn is: which tools it calls, what its answer holds, what it may cost, or a rubric for
                a model to judge by. Checks by code need no model.
              </p>
            </EmptyState>
          )
        }
      </Loaded>
      {isMaking && (
        <EvaluatorDialog
          onSaved={(name) => navigate({ to: '/evaluators/$name', params: { name }, search: { project } })}
          onClose={() => setIsMaking(false)}
        />
      )}
    </Page>
  )
}

function Title({ evaluator: { name, label } }: { evaluator: EvaluatorSummary }): ReactNode {
  const { project } = usePageSearch()
  return (
    <div className="row-title">
      <Link to="/evaluators/$name" params={{ name }} search={{ project }} className="row-link">
        {name}
      </Link>
      <bdi className="muted">{label}</bdi>
    </div>
  )
}
