import { type ReactNode, useState } from 'react'
import { type AlertTarget, useRemoveTarget, useTestAlert } from '../data/rules.ts'
import { Badge } from '../ui/Badge.tsx'
import { Button } from '../ui/Button.tsx'
import { Facts } from '../ui/Facts.tsx'
import { FormDialog } from '../ui/FormDialog.tsx'
import { Failure } from '../ui/states.tsx'

export function TargetRow({ target, onEdit }: { target: AlertTarget; onEdit(): void }): ReactNode {
  const { name, type, source, project, minSeverity, events } = target
  const test = useTestAlert(name)
  const [removing, setRemoving] = useState(false)
  const [outcome] = test.data ?? []
  const edit = (): void => {
    test.reset()
    onEdit()
  }
  return (
    <li>
      <div className="row-main">
        <div className="actions">
          <strong>
            <bdi>{name}</bdi>
          </strong>
          <Badge>{type}</Badge>
          {source === 'file' && <Badge>config file</Badge>}
        </div>
        <Facts facts={{ Project: project ?? 'all', 'From severity': minSeverity, Events: events.join(', ') }} />
      </div>
      <div className="actions">
        {source === 'saved' && (
          <>
            <Button variant="quiet" onClick={() => setRemoving(true)}>
              Remove
            </Button>
            <Button variant="quiet" onClick={edit}>
              Edit
            </Button>
          </>
        )}
        <Button onClick={() => test.isPending || test.mutate()}>{test.isPending ? 'Sending…' : 'Send a test'}</Button>
      </div>
      <div className="target-outcome" role="status">
        <Failure error={test.error} />
        {outcome && (
          <p className="notice" data-tone={outcome.error ? 'high' : 'good'}>
            {outcome.error
              ? `The test alert did not reach ${name}: ${outcome.error}.`
              : `The test alert reached ${name}.`}
          </p>
        )}
      </div>
      {removing && <RemoveDialog name={name} onClose={() => setRemoving(false)} />}
    </li>
  )
}

function RemoveDialog({ name, onClose }: { name: string; onClose(): void }): ReactNode {
  const remove = useRemoveTarget(name)
  return (
    <FormDialog
      title={`Remove ${name}?`}
      action="Remove the target"
      variant="danger"
      change={remove}
      onSubmit={() => remove.mutate()}
      onClose={onClose}
    >
      <p>It gets no more alerts. Its URL and secret are deleted.</p>
    </FormDialog>
  )
}
