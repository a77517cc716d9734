import { useNavigate } from '@tanstack/react-router'
import { type ReactNode, useState } from 'react'
import type { Experiment } from '../../api/types.ts'
import { useDeleteExperiment, useSteerExperiment } from '../data/experiments.ts'
import { useCommand } from '../keys/commands.ts'
import { usePageSearch } from '../search.ts'
import { Button } from '../ui/Button.tsx'
import { Dialog } from '../ui/Dialog.tsx'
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
        <Button variant="quiet" onClick={() => setDeleting(true)}>
          Delete
        </Button>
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
    <Dialog title="Delete this experiment?" onClose={onClose}>
      <p>
        Its results and the transcripts of its {formatCount(experiment.done, 'trial')} go for good. The dataset stays.
      </p>
      <Failure error={remove.error} />
      <div className="actions">
        <Button variant="danger" disabled={remove.isPending} onClick={() => remove.mutate()}>
          Delete the experiment
        </Button>
        <Button onClick={onClose}>Keep it</Button>
      </div>
    </Dialog>
  )
}
