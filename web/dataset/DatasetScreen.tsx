import './dataset.css'
import { useParams } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { type DatasetDetail, useDataset, useRestore } from '../data/datasets.ts'
import { TaskProgress } from '../evals/TaskProgress.tsx'
import { Button } from '../ui/Button.tsx'
import { formatCount } from '../ui/format.ts'
import { Page } from '../ui/Page.tsx'
import { Segmented } from '../ui/Segmented.tsx'
import { Failure, Loaded } from '../ui/states.tsx'
import { Cases } from './Cases.tsx'
import { CaseView } from './CaseView.tsx'
import { Collecting } from './Collecting.tsx'
import { DatasetHeader } from './DatasetHeader.tsx'
import { DatasetLink } from './links.tsx'
import { useDatasetSearch, useShow } from './search.ts'
import { Versions } from './Versions.tsx'

/** How long the page says what came of writing variations. */
const NEWS_MS = 3_600_000

export function DatasetScreen(): ReactNode {
  const { name } = useParams({ from: '/datasets/$name' })
  const query = useDataset(name)
  return (
    <Page title={`Dataset ${name}`}>
      <Loaded query={query}>{(detail) => <DatasetView key={name} {...detail} />}</Loaded>
    </Page>
  )
}

function DatasetView({ dataset, synthesis }: DatasetDetail): ReactNode {
  const { view, case: caseId, version = dataset.version } = useDatasetSearch()
  const show = useShow()
  const { name } = dataset
  const earlier = version < dataset.version && <Earlier name={name} version={version} latest={dataset.version} />
  if (caseId) {
    return (
      <CaseView key={caseId} dataset={dataset} caseId={caseId} version={version}>
        {earlier}
      </CaseView>
    )
  }

  const views = (
    <Segmented
      label="View"
      choices={[
        { value: undefined, label: 'Cases' },
        { value: 'versions' as const, label: `Versions (${formatCount(dataset.version)})` },
      ]}
      value={view}
      onChange={(chosen) => show({ view: chosen, page: undefined, version: undefined })}
    />
  )
  const isNews = synthesis && (synthesis.state === 'running' || Date.now() - synthesis.startedAt < NEWS_MS)
  return (
    <>
      <DatasetHeader dataset={dataset} version={version} />
      {earlier}
      {isNews && (
        <TaskProgress key={synthesis.taskId} task={synthesis}>
          {({ state }) =>
            state === 'done' && (
              <DatasetLink show={{ q: 'synthetic', view: undefined, page: undefined, version: undefined }}>
                Show the synthetic cases
              </DatasetLink>
            )
          }
        </TaskProgress>
      )}
      <Collecting dataset={dataset} />
      {view ? (
        <>
          <div className="actions">{views}</div>
          <Versions dataset={dataset} />
        </>
      ) : (
        <Cases dataset={dataset} version={version}>
          {views}
        </Cases>
      )}
    </>
  )
}

function Earlier({ name, version, latest }: { name: string; version: number; latest: number }): ReactNode {
  const show = useShow()
  const restore = useRestore(name, () => show({ version: undefined, case: undefined }))
  return (
    <>
      <div className="notice dataset-notice" data-tone="medium">
        <span>
          This is version {version} of {latest}, which cannot be edited.
        </span>
        <Button forAdmins disabled={restore.isPending} onClick={() => restore.mutate(version)}>
          Restore this version
        </Button>
        <DatasetLink show={{ version: undefined, case: undefined, page: undefined }} className="button">
          Go to the latest
        </DatasetLink>
      </div>
      <Failure error={restore.error} />
    </>
  )
}
