import { Link, useNavigate } from '@tanstack/react-router'
import { Download, FlaskConical, Pencil, Trash2, Upload } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { ForAdmins } from '../access/me.tsx'
import { type Dataset, exportPath } from '../data/datasets.ts'
import { useChange } from '../data/hooks.ts'
import { callApi } from '../data/request.ts'
import { DatasetDialog } from '../datasets/DatasetDialog.tsx'
import { useCommand } from '../keys/commands.ts'
import { usePageSearch } from '../search.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { Facts } from '../ui/Facts.tsx'
import { FormDialog } from '../ui/FormDialog.tsx'
import { formatCount } from '../ui/format.ts'
import { PageHeader } from '../ui/Page.tsx'
import { Time } from '../ui/Time.tsx'
import { Trail } from '../ui/Trail.tsx'
import { ImportDialog } from './ImportDialog.tsx'

export function DatasetHeader({ dataset, version }: { dataset: Dataset; version: number }): ReactNode {
  const { name, description, cases, synthetic, changedAt } = dataset
  const { project } = usePageSearch()
  const [dialog, setDialog] = useState<'import' | 'describe' | 'delete'>()
  const close = (): void => setDialog(undefined)
  useCommand({ label: 'Import cases…', forAdmins: true, keys: 'i', run: () => setDialog('import') })
  const actions = (
    <div className="actions">
      <ForAdmins>
        <IconButton icon={Pencil} label="Describe the dataset" onClick={() => setDialog('describe')} />
        <IconButton icon={Trash2} label="Delete the dataset" onClick={() => setDialog('delete')} />
      </ForAdmins>
      <Button forAdmins title="Import JSON Lines (I)" onClick={() => setDialog('import')}>
        <Upload size={14} />
        Import
      </Button>
      {version > 0 && (
        <a className="button" href={exportPath(name, version)} download title={`Version ${version}, as JSON Lines`}>
          <Download size={14} />
          Export
        </a>
      )}
      {cases > 0 && (
        <Link
          to="/experiments"
          search={{ project, new: true, dataset: name }}
          className="button"
          data-variant="primary"
        >
          <FlaskConical size={14} />
          Run an experiment
        </Link>
      )}
    </div>
  )
  return (
    <>
      <PageHeader title={name} trail={<Trail to="/datasets" list="Datasets" item={name} />} actions={actions}>
        {description && (
          <p className="dataset-text" dir="auto">
            {description}
          </p>
        )}
        <Facts
          facts={{
            Cases: formatCount(cases),
            Synthetic: synthetic ? formatCount(synthetic) : null,
            'Latest version': dataset.version || null,
            Changed: <Time ms={changedAt} />,
          }}
        />
      </PageHeader>
      {dialog === 'import' && <ImportDialog dataset={dataset} onClose={close} />}
      {dialog === 'describe' && <DatasetDialog dataset={dataset} onSaved={close} onClose={close} />}
      {dialog === 'delete' && <DeleteDialog dataset={dataset} onClose={close} />}
    </>
  )
}

function DeleteDialog({
  dataset: { name, cases, version },
  onClose,
}: {
  dataset: Dataset
  onClose(): void
}): ReactNode {
  const { project } = usePageSearch()
  const navigate = useNavigate()
  const remove = useChange<void>(async () => {
    await callApi('DELETE /api/datasets/{name}', { params: { name } })
    await navigate({ to: '/datasets', search: { project }, replace: true })
  })
  return (
    <FormDialog
      title={`Delete ${name}?`}
      action="Delete for good"
      variant="danger"
      change={remove}
      onSubmit={() => remove.mutate()}
      onClose={onClose}
    >
      <p>
        This deletes {formatCount(cases, 'case')} and {formatCount(version, 'version')}, and cannot be undone. Export it
        first to keep a copy.
      </p>
    </FormDialog>
  )
}
