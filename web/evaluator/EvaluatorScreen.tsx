import './evaluator.css'
import { Link, useNavigate, useParams, useSearch } from '@tanstack/react-router'
import { Pencil, Tags, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { ForAdmins } from '../access/me.tsx'
import { type Evaluator, useDeleteEvaluator, useEvaluator } from '../data/evaluators.ts'
import { TaskProgress } from '../evals/TaskProgress.tsx'
import { EvaluatorDialog } from '../evaluators/EvaluatorDialog.tsx'
import { useCommand } from '../keys/commands.ts'
import { usePageSearch } from '../search.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { FormDialog } from '../ui/FormDialog.tsx'
import { Page, PageHeader } from '../ui/Page.tsx'
import { Loaded } from '../ui/states.tsx'
import { Trail } from '../ui/Trail.tsx'
import { AgreementSection } from './AgreementSection.tsx'
import { Disagreements } from './Disagreements.tsx'
import { LiveNotice, LiveSwitch } from './Live.tsx'
import { PassRate } from './PassRate.tsx'
import { ScoredTurns } from './ScoredTurns.tsx'
import { Versions } from './Versions.tsx'

export function EvaluatorScreen(): ReactNode {
  const { name } = useParams({ from: '/evaluators/$name' })
  const { project, version } = useSearch({ from: '/evaluators/$name' })
  return (
    <Page title={`Evaluator ${name}`} narrow>
      <Loaded query={useEvaluator(name, { project, version })}>
        {(evaluator) => <LoadedEvaluator key={name} evaluator={evaluator} />}
      </Loaded>
    </Page>
  )
}

function LoadedEvaluator({ evaluator }: { evaluator: Evaluator }): ReactNode {
  const { name, shown, agreement, task, model } = evaluator
  const { project } = usePageSearch()
  const navigate = useNavigate()
  const [dialog, setDialog] = useState<'edit' | 'delete'>()
  const close = (): void => setDialog(undefined)
  const labelling = { to: '/labelling/$name', params: { name }, search: { project } } as const
  const latest = evaluator.versions.at(-1)?.version
  useCommand({ label: 'Edit this evaluator', forAdmins: true, keys: 'e', run: () => setDialog('edit') })
  useCommand({ label: 'Label turns', keys: 'l', enabled: agreement !== null, run: () => navigate(labelling) })
  const actions = (
    <div className="actions">
      <ForAdmins>
        <LiveSwitch evaluator={evaluator} />
        <IconButton icon={Trash2} label="Delete the evaluator" onClick={() => setDialog('delete')} />
      </ForAdmins>
      <Button forAdmins onClick={() => setDialog('edit')}>
        <Pencil size={14} />
        Edit
      </Button>
      {agreement && (
        <Link {...labelling} className="button" data-variant="primary">
          <Tags size={14} />
          Label turns
        </Link>
      )}
    </div>
  )
  return (
    <>
      <PageHeader title={name} trail={<Trail to="/evaluators" list="Evaluators" item={name} />} actions={actions} />
      {agreement && model === null && (
        <p className="notice" data-tone="medium">
          No model is set, so this judge cannot score. You can label turns all the same.{' '}
          <Link to="/investigator" search={{ project }} className="link">
            How to set a model
          </Link>
        </p>
      )}
      <LiveNotice evaluator={evaluator} />
      {task && (
        <TaskProgress key={task.taskId} task={task}>
          {({ kind, path }) =>
            kind === 'align' &&
            path?.endsWith(`=${latest}`) &&
            shown.version !== latest && (
              <Link to="/evaluators/$name" params={{ name }} search={{ project, version: latest }} className="button">
                Review version {latest}
              </Link>
            )
          }
        </TaskProgress>
      )}
      <Versions evaluator={evaluator} />
      {agreement && <AgreementSection evaluator={evaluator} agreement={agreement} />}
      {agreement && <Disagreements name={name} disagreements={agreement.disagreements} />}
      <PassRate evaluator={evaluator} />
      <ScoredTurns evaluator={evaluator} />
      {dialog === 'edit' && (
        <EvaluatorDialog
          editing={{ name, check: shown.check }}
          onSaved={() => {
            close()
            navigate({ to: '/evaluators/$name', params: { name }, search: { project } })
          }}
          onClose={close}
        />
      )}
      {dialog === 'delete' && <Deletion name={name} onClose={close} />}
    </>
  )
}

function Deletion({ name, onClose }: { name: string; onClose(): void }): ReactNode {
  const { project } = usePageSearch()
  const navigate = useNavigate()
  const deletion = useDeleteEvaluator(name, () => navigate({ to: '/evaluators', search: { project } }))
  return (
    <FormDialog
      title={`Delete ${name}?`}
      action="Delete for good"
      variant="danger"
      change={deletion}
      onSubmit={() => deletion.mutate()}
      onClose={onClose}
    >
      <p>All its versions go. Its scores and labels stay in SQL, but a new evaluator of this name will not use them.</p>
    </FormDialog>
  )
}
