import { useNavigate } from '@tanstack/react-router'
import { Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Experiment } from '../../api/types.ts'
import { useDeleteExperiment, useSteerExperiment } from '../data/experiments.ts'
import { useCommand } from '../keys/commands.ts'
import { usePageSearch } from '../search.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { FormDialog } from '../ui/FormDialog.tsx'
import { formatCount } from '../ui/format.ts'
import { Failure } from '../ui/states.tsx'

export function Actions({ experiment }: { experiment: Experiment }): ReactNode {
  const { experimentId, state, done, total, errors } = experiment
  const [isDeleting, setDeleting] = useState(false)
  const steer = useSteerExperiment(experimentId)
  const isRunning = state === 'running'
  const left = isRunning ? 0 : total - done + errors
  const isFree = !steer.isPending
  useCommand({ label: 'Cancel the experiment', enabled: isRunning && isFree, run: () => steer.mutate('cancel') })
  useCommand({ label: 'Resume the experiment', enabled: left > 0 && isFree, run: () => steer.mutate('resume') })
  useCommand({ label: 'Delete the experiment', run: () => setDeleting(true) })
  return (
    <>
      <div className="actions">
        <IconButton icon={Trash2} label="Delete the experiment" onClick={() => setDeleting(true)} />
        {isRunning && (
          <Button disabled={!isFree} title="The trials that have ended stay" onClick={() => steer.mutate('cancel')}>
            Cancel
          </Button>
        )}
        {left > 0 && (
          <Button variant="primary" disabled={!isFree} onClick={() => steer.mutate('resume')}>
            {done < total ? 'Resume' : 'Try again'}: {formatCount(left, 'trial')}
          </Button>
        )}
      </div>
      {steer.error && (
        <div className="experiment-failure">
          <Failure error={steer.error} />
        </div>
      )}
      {isDeleting && <Deletion experiment={experiment} onClose={() => setDeleting(false)} />}
    </>
  )
}

function Deletion({ experiment, onClose }: { experiment: Experiment; onClose(): void }): ReactNode {
  const { project } = usePageSearch()
  const navigate = useNavigate()
  const remove = useDeleteExperiment(experiment.experimentId, () =>
    navigate({ to: '/experiments', search: { project } }),
  )
  return (
    <FormDialog
      title="Delete this experiment?"
      action="Delete for good"
      variant="danger"
      change={remove}
      onSubmit={() => remove.mutate()}
      onClose={onClose}
    >
      <p>
        Its results and the transcripts of its {formatCount(experiment.done, 'trial')} go for good. The dataset stays.
      </p>
    </FormDialog>
  )
}
