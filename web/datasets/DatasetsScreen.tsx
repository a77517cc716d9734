import { Link, useNavigate, useSearch } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { type Dataset, useDatasetList } from '../data/datasets.ts'
import { useCommand } from '../keys/commands.ts'
import { usePageSearch } from '../search.ts'
import { Badge } from '../ui/Badge.tsx'
import { Button } from '../ui/Button.tsx'
import { excerpt, formatCount, NOTHING } from '../ui/format.ts'
import { Page, PageHeader } from '../ui/Page.tsx'
import { EmptyState, Loaded } from '../ui/states.tsx'
import { type Column, Table } from '../ui/Table.tsx'
import { Time } from '../ui/Time.tsx'
import { DatasetDialog } from './DatasetDialog.tsx'

const COLUMNS: Column<Dataset>[] = [
  { title: 'Dataset', cell: (dataset) => <NameCell dataset={dataset} /> },
  { title: 'Cases', width: 88, numeric: true, cell: ({ cases }) => formatCount(cases) },
  {
    title: 'Synthetic',
    width: 96,
    numeric: true,
    cell: ({ synthetic }) => (synthetic ? formatCount(synthetic) : NOTHING),
  },
  { title: 'Version', width: 88, numeric: true, cell: ({ version }) => version || NOTHING },
  { title: 'Changed', width: 140, numeric: true, cell: ({ changedAt }) => <Time ms={changedAt} /> },
]

export function DatasetsScreen(): ReactNode {
  const { project, new: isNaming } = useSearch({ from: '/datasets' })
  const navigate = useNavigate()
  const query = useDatasetList()
  const ask = (): unknown => navigate({ to: '/datasets', search: { project, new: true }, replace: true })
  useCommand({ label: 'New dataset…', forAdmins: true, keys: 'n', run: ask })
  const create = (
    <Button forAdmins variant="primary" title="New dataset (N)" onClick={ask}>
      New dataset
    </Button>
  )
  return (
    <Page title="Datasets">
      <PageHeader title="Datasets" actions={create}>
        <p className="muted">Turns kept as test cases, which every later version of an agent has to pass.</p>
      </PageHeader>
      <Loaded query={query}>
        {({ datasets }) =>
          datasets.length > 0 ? (
            <Table label="Datasets" columns={COLUMNS} rows={datasets} keyOf={({ name }) => name} />
          ) : (
            <EmptyState title="No datasets yet">
              <p>
                Open an{' '}
                <Link to="/issues" search={{ project }} className="link">
                  issue
                </Link>
                , a session or a turn, and press <strong>Add to dataset</strong>. To import a file or write cases, begin
                with a new dataset.
              </p>
            </EmptyState>
          )
        }
      </Loaded>
      {isNaming && (
        <DatasetDialog
          onSaved={({ name }) =>
            navigate({ to: '/datasets/$name', params: { name }, search: { project }, replace: true })
          }
          onClose={() => navigate({ to: '/datasets', search: { project }, replace: true })}
        />
      )}
    </Page>
  )
}

function NameCell({ dataset: { name, description, collecting } }: { dataset: Dataset }): ReactNode {
  const { project } = usePageSearch()
  const active = collecting.filter(({ added, max, problem }) => added < max && !problem).length
  return (
    <div className="row-title">
      <div>
        <Link to="/datasets/$name" params={{ name }} search={{ project }} className="row-link">
          <strong>{name}</strong>
        </Link>
        {active > 0 && <Badge tone="accent">collecting {formatCount(active, 'issue')}</Badge>}
        {active < collecting.length && <Badge tone="medium">stopped collecting</Badge>}
      </div>
      {description && (
        <p className="muted" dir="auto">
          {excerpt(description, 200)}
        </p>
      )}
    </div>
  )
}
