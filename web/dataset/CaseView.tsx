import { Link } from '@tanstack/react-router'
import { ChevronRight, Copy, Pencil, Sparkles } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Case } from '../../api/types.ts'
import { ForAdmins } from '../access/me.tsx'
import { type Dataset, useCase, useRemoveCases } from '../data/datasets.ts'
import { useCommand } from '../keys/commands.ts'
import { usePageSearch } from '../search.ts'
import { ReplayLink } from '../turn/replaying.tsx'
import { Button } from '../ui/Button.tsx'
import { Facts } from '../ui/Facts.tsx'
import { excerpt } from '../ui/format.ts'
import { PageHeader } from '../ui/Page.tsx'
import { Failure, Loaded } from '../ui/states.tsx'
import { CaseBody } from './CaseBody.tsx'
import { CaseDialog } from './CaseDialog.tsx'
import { DatasetLink, Origin, SyntheticMark } from './links.tsx'
import { useShow } from './search.ts'
import { VariationsDialog } from './VariationsDialog.tsx'

interface CaseViewProps {
  dataset: Dataset
  caseId: string
  version: number
  /** Under the header. */
  children: ReactNode
}

export function CaseView({ dataset, caseId, version, children }: CaseViewProps): ReactNode {
  const { project } = usePageSearch()
  const show = useShow()
  const query = useCase(dataset.name, caseId, version)
  const one = query.data?.case
  useCommand({ label: 'Back to the dataset', keys: 'escape', run: () => show({ case: undefined }) })
  const trail = (
    <>
      <Link to="/datasets" search={{ project }} activeOptions={{ exact: true }}>
        Datasets
      </Link>
      <ChevronRight size={14} />
      <DatasetLink show={{ case: undefined }}>{dataset.name}</DatasetLink>
      <ChevronRight size={14} />
      <span className="mono truncate">{caseId}</span>
    </>
  )
  return (
    <>
      <PageHeader
        title={excerpt(one?.input ?? '', 160) || caseId}
        trail={trail}
        actions={
          one &&
          version === dataset.version && (
            <ForAdmins>
              <Actions dataset={dataset} one={one} />
            </ForAdmins>
          )
        }
      >
        {one && <CaseFacts one={one} />}
      </PageHeader>
      {children}
      <Loaded query={query}>{(loaded) => <CaseBody one={loaded.case} expects={loaded.expects} />}</Loaded>
    </>
  )
}

function CaseFacts({ one }: { one: Case }): ReactNode {
  const { source, synthetic } = one
  const { project } = usePageSearch()
  const issue = source?.issueId && (
    <Link to="/issues/$issueId" params={{ issueId: source.issueId }} search={{ project }} className="link mono">
      {source.issueId.slice(0, 8)}
    </Link>
  )
  return (
    <div className="actions">
      {synthetic && <SyntheticMark />}
      <Facts
        facts={{
          'Written by': synthetic?.model ?? null,
          From: <Origin one={one} />,
          Issue: issue ?? null,
          Project: source?.project ?? null,
          Agent: source?.agent ?? null,
          'Recorded with': source?.model ?? null,
        }}
      />
    </div>
  )
}

function Actions({ dataset, one }: { dataset: Dataset; one: Case }): ReactNode {
  const { name } = dataset
  const show = useShow()
  const [dialog, setDialog] = useState<'edit' | 'copy' | 'vary'>()
  const close = (): void => setDialog(undefined)
  const remove = useRemoveCases(name, () => show({ case: undefined, version: undefined }, true))
  useCommand({ label: 'Edit the case…', keys: 'e', run: () => setDialog('edit') })
  useCommand({ label: 'Copy as a new case…', keys: 'c', run: () => setDialog('copy') })
  return (
    <div className="actions">
      <Button
        variant="danger"
        title="Earlier versions keep it"
        disabled={remove.isPending}
        onClick={() => remove.mutate([one.id])}
      >
        Remove
      </Button>
      {!one.synthetic && (
        <Button onClick={() => setDialog('vary')}>
          <Sparkles size={14} />
          Write variations
        </Button>
      )}
      <ReplayLink of={{ dataset: name, case: one.id }} />
      <Button title="Copy as a new case (C)" onClick={() => setDialog('copy')}>
        <Copy size={14} />
        Copy
      </Button>
      <Button variant="primary" title="Edit its input and checks (E)" onClick={() => setDialog('edit')}>
        <Pencil size={14} />
        Edit
      </Button>
      <Failure error={remove.error} />
      {dialog === 'edit' && <CaseDialog name={name} edit={one} onClose={close} />}
      {dialog === 'copy' && <CaseDialog name={name} like={one} onClose={close} />}
      {dialog === 'vary' && (
        <VariationsDialog
          dataset={dataset}
          ids={[one.id]}
          onClose={close}
          onStarted={() => show({ case: undefined })}
        />
      )}
    </div>
  )
}
