import './experiments.css'
import { Link, useNavigate, useSearch } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { Experiment } from '../../api/types.ts'
import { useExperimentList } from '../data/experiments.ts'
import { Progress } from '../experiment/Progress.tsx'
import { useCommand } from '../keys/commands.ts'
import { usePageSearch } from '../search.ts'
import { Button } from '../ui/Button.tsx'
import { formatCount } from '../ui/format.ts'
import { Page, PageHeader } from '../ui/Page.tsx'
import { EmptyState, Loaded } from '../ui/states.tsx'
import { type Column, Table } from '../ui/Table.tsx'
import { Time } from '../ui/Time.tsx'
import { NewExperiment } from './NewExperiment.tsx'

const COLUMNS: Column<Experiment>[] = [
  { title: 'Experiment', cell: (experiment) => <NameCell experiment={experiment} /> },
  { title: 'Dataset', width: 220, cell: ({ dataset, version }) => `${dataset} v${version}` },
  { title: 'Cases', width: 72, numeric: true, cell: ({ cases }) => formatCount(cases) },
  { title: 'Variants', width: 80, numeric: true, cell: ({ variants }) => variants.length },
  { title: 'Repeats', width: 80, numeric: true, cell: ({ repeats }) => repeats },
  { title: 'Started', width: 130, numeric: true, cell: ({ startedAt }) => <Time ms={startedAt} /> },
]

export function ExperimentsScreen(): ReactNode {
  const search = useSearch({ from: '/experiments' })
  const navigate = useNavigate()
  const query = useExperimentList()
  const open = (): Promise<void> => navigate({ to: '/experiments', search: { ...search, new: true } })
  const close = (): Promise<void> => navigate({ to: '/experiments', search: { project: search.project } })
  useCommand({ label: 'New experiment', forAdmins: true, keys: 'n', enabled: !search.new, run: open })
  return (
    <Page title="Experiments">
      <PageHeader
        title="Experiments"
        actions={
          !search.new && (
            <Button forAdmins variant="primary" onClick={open}>
              New experiment
            </Button>
          )
        }
      >
        <p className="muted">A dataset's cases, tried with and without a change.</p>
      </PageHeader>
      {search.new && <NewExperiment key={JSON.stringify(search)} search={search} onClose={close} />}
      <Loaded query={query}>
        {({ experiments }) =>
          experiments.length > 0 ? (
            <Table
              label="Experiments"
              columns={COLUMNS}
              rows={experiments}
              keyOf={({ experimentId }) => experimentId}
            />
          ) : (
            !search.new && (
              <EmptyState title="No experiments yet">
                <p>
                  An experiment replays a dataset's cases under two prompts, models or builds of your agent, and shows
                  which cases the change fixes and which it breaks. Start one with <strong>New experiment</strong>.
                </p>
              </EmptyState>
            )
          )
        }
      </Loaded>
    </Page>
  )
}

function NameCell({ experiment }: { experiment: Experiment }): ReactNode {
  const { project } = usePageSearch()
  const { experimentId, name } = experiment
  return (
    <div className="row-title">
      <Link to="/experiments/$experimentId" params={{ experimentId }} search={{ project }} className="row-link">
        <bdi>{name}</bdi>
      </Link>
      <Progress experiment={experiment} />
    </div>
  )
}
