import { Link } from '@tanstack/react-router'
import { Sparkles } from 'lucide-react'
import type { ReactNode } from 'react'
import { useInvestigator, useStartRun } from '../data/investigator.ts'
import type { IssueJob, Task } from '../data/reports.ts'
import { useCommand } from '../keys/commands.ts'
import { usePageSearch } from '../search.ts'
import { Button } from '../ui/Button.tsx'
import { Failure } from '../ui/states.tsx'

interface TaskOptions {
  issueId: string
  task: Task
  label: string
  keys?: string
  enabled?: boolean
  latestJob: IssueJob | null
}

export interface TaskView {
  button: ReactNode
  /** How the job stands, unless it ended well. */
  status: ReactNode
  needsModel: boolean
}

/** One of the two things that the investigator does for an issue when asked. */
export function useTask({ issueId, task, label, keys, enabled = true, latestJob }: TaskOptions): TaskView {
  const start = useStartRun()
  const needsModel = useInvestigator().data?.model === null
  const job = latestJob?.task === task ? latestJob : null
  const isBusy = start.isPending || job?.state === 'running'
  const run = (): void => {
    if (!isBusy) start.mutate({ issueId, task })
  }
  useCommand({ label, forAdmins: true, ...(keys && { keys }), enabled: enabled && !needsModel, run })
  return {
    needsModel,
    // Not `disabled`, which would drop the keyboard's focus.
    button: !needsModel && (
      <Button forAdmins aria-disabled={isBusy} title={keys && `${label} (${keys.toUpperCase()})`} onClick={run}>
        <Sparkles size={14} />
        {job?.state === 'waiting' ? 'Try now' : label}
      </Button>
    ),
    status: (
      <>
        <Failure error={start.error} />
        <div className="job-status" aria-live="polite">
          {job && <JobStatus job={job} />}
          {start.data === null && <p className="muted">The investigator has nothing to do for this issue.</p>}
        </div>
      </>
    ),
  }
}

const DOING = { explain: 'explaining this issue', draft: 'drafting a rule' }

function JobStatus({ job: { runId, task, state, note } }: { job: IssueJob }): ReactNode {
  const { project } = usePageSearch()
  if (state === 'done' && !note) return null
  const { tone, words } = {
    running: { tone: 'accent', words: `The investigator is ${DOING[task]}…` },
    waiting: { tone: 'medium', words: 'The investigator waits.' },
    failed: { tone: 'high', words: `The investigator failed at ${DOING[task]}.` },
    cancelled: { tone: 'neutral', words: 'The last run was cancelled.' },
    done: { tone: 'neutral', words: `The investigator gave no ${task === 'draft' ? 'rule' : 'report'}.` },
  }[state]
  return (
    <p className="notice" data-tone={tone}>
      <strong>{words}</strong> {note && <bdi>{note}</bdi>}{' '}
      <Link to="/runs/$runId" params={{ runId }} search={{ project }}>
        See the run
      </Link>
    </p>
  )
}
