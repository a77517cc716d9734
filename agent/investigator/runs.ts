import type { Finding } from '../../store/finding.ts'
import { randomId } from '../../store/ids.ts'
import type { Picked } from '../../store/investigations.ts'
import type { Workspace } from '../../store/workspace.ts'
import { NOTHING_SPENT, type Spent } from '../spending.ts'

/** In the order in which their runs get their turn. */
export const TRIGGERS = ['person', 'issue', 'schedule'] as const
export const RUN_STATES = ['running', 'waiting', 'done', 'cancelled'] as const
export const JOB_KINDS = ['aim', 'explain', 'hunt', 'read', 'draft'] as const
export const JOB_STATES = ['pending', 'running', 'done', 'failed', 'skipped'] as const

export type JobKind = (typeof JOB_KINDS)[number]
export type Stage = 'aim' | 'explain' | 'search' | 'follow-up' | 'draft'

/** One turn of the harness, or more if it was interrupted. */
export interface Job {
  jobId: string
  kind: JobKind
  project: string | null
  title: string
  issueId: string | null
  watchId: string | null
  /** `running` is never stored, so that a crash leaves it pending. */
  state: Exclude<(typeof JOB_STATES)[number], 'running'>
  outcome: string
  plannedAt: number
  endedAt: number | null
  /** How often the provider has failed on it. */
  failures: number
  turns: JobTurn[]
  findings: JobFinding[]
  reportId: string | null
  draftId: string | null
  traceIds: string[]
  model: string | null
  spent: Spent
}

export interface JobTurn {
  turnId: string
  picked: Picked | null
  why: string
  question: string | null
  read: boolean
}

export type JobFinding = Pick<
  Finding,
  'findingId' | 'turnId' | 'issueId' | 'rule' | 'severity' | 'title' | 'message'
> & { isNewIssue: boolean }

export interface Run {
  runId: string
  trigger: (typeof TRIGGERS)[number]
  /** Equal for the runs of one request, so that asking again takes up the one that waits. */
  request: string
  /** Its projects, each with the time up to which an earlier run has had its turns. */
  scope: { project: string; arrivedAfter: number }[]
  /** Still to be planned. Each depends on what the ones before it found. */
  stages: Stage[]
  jobs: Job[]
  startedAt: number
  endedAt: number | null
  cancelled: boolean
  /** Why it last had to stop. */
  note: string | null
}

export function newJob(job: Pick<Job, 'kind' | 'project'> & Partial<Job>): Job {
  return {
    jobId: randomId(),
    title: '',
    issueId: null,
    watchId: null,
    state: 'pending',
    outcome: '',
    plannedAt: Date.now(),
    endedAt: null,
    failures: 0,
    turns: [],
    findings: [],
    reportId: null,
    draftId: null,
    traceIds: [],
    model: null,
    spent: NOTHING_SPENT,
    ...job,
  }
}

export function newRun(run: Pick<Run, 'trigger'> & Partial<Run>): Run {
  const blank = { request: '', scope: [], stages: [], jobs: [], endedAt: null, cancelled: false, note: null }
  return { runId: randomId(), startedAt: Date.now(), ...blank, ...run }
}

export function projectsOf({ scope, jobs }: Run): string[] {
  const worked = jobs.flatMap(({ project }) => project ?? [])
  return [...new Set(worked.length > 0 ? worked : scope.map(({ project }) => project))]
}

/** A run is changed in place, and then saved. */
export interface RunBook {
  /** The latest first. */
  all(): Run[]
  open(): Run[]
  get(runId: string): Run | undefined
  save(run: Run): Promise<void>
}

const MAX_KEPT = 500

export async function openRuns(workspace: Workspace): Promise<RunBook> {
  const runs = await workspace.collection<Run>('investigator-runs')
  const all = (): Run[] => [...runs.items.values()].sort((a, b) => b.startedAt - a.startedAt)
  return {
    all,
    open: () => all().filter(({ endedAt }) => endedAt === null),
    get: (runId) => runs.items.get(runId),
    async save(run) {
      await runs.put(run.runId, run)
      for (const old of all().slice(MAX_KEPT)) if (old.endedAt !== null) await runs.remove(old.runId)
    },
  }
}
