import './evals.css'
import { useQueryClient } from '@tanstack/react-query'
import { type ReactNode, useEffect } from 'react'
import type { Task } from '../../api/types.ts'
import { useIsAdmin } from '../access/me.tsx'
import { useApi, useChange } from '../data/hooks.ts'
import { callApi } from '../data/request.ts'
import { Button } from '../ui/Button.tsx'

const POLL_MS = 500

/** Follows a task to its end, and then has the page fetch what came of it. */
export function TaskProgress({ task: given, children }: { task: Task; children?(task: Task): ReactNode }): ReactNode {
  const params = { taskId: given.taskId }
  const wasRunning = given.state === 'running'
  const { data } = useApi(
    'GET /api/tasks/{taskId}',
    { params },
    {
      enabled: useIsAdmin() && wasRunning,
      refetchInterval: ({ state }) => (state.data?.state ?? 'running') === 'running' && POLL_MS,
    },
  )
  const task = (wasRunning && data) || given
  const cancel = useChange(() => callApi('POST /api/tasks/{taskId}/cancel', { params }))
  const client = useQueryClient()
  const hasEnded = wasRunning && task.state !== 'running'
  useEffect(() => {
    if (hasEnded) client.invalidateQueries()
  }, [hasEnded, client])

  return (
    <div className="notice task" role="status" data-tone={task.state === 'failed' ? 'high' : undefined}>
      {task.state === 'running' && (
        <progress value={task.total ? task.done : undefined} max={task.total || 1} aria-label="Progress" />
      )}
      <span>{task.note || (task.state === 'running' ? 'Starting…' : 'It was cancelled.')}</span>
      {task.state === 'running' ? (
        <Button forAdmins disabled={cancel.isPending} onClick={() => cancel.mutate(undefined)}>
          Cancel
        </Button>
      ) : (
        children?.(task)
      )}
    </div>
  )
}
