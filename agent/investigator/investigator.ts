import pLimit from 'p-limit'
import type { Issue } from '../../store/issues.ts'
import type { Workspace } from '../../store/workspace.ts'
import { INVESTIGATOR } from '../own-project.ts'
import type { Models } from '../providers/models.ts'
import { noModel, Refusal } from '../refusal.ts'
import { promptingFindings } from './backtest.ts'
import { type DraftBook, openDrafts } from './drafts.ts'
import { openPauses, type Pauses } from './pauses.ts'
import type { Workshop } from './perform.ts'
import { jobFor, planOn, WHOLE_RUN } from './planning.ts'
import { openRounds } from './rounds.ts'
import { newRun, openRuns, type Run, type RunBook } from './runs.ts'
import type { ScheduleBook } from './schedule.ts'
import { openWatches, type WatchBook } from './watches.ts'
import { createWorker, type Worker } from './worker.ts'

export type RunRequest = { project?: string | undefined } | { issue: Issue; task: 'explain' | 'draft' }

export interface Investigator extends Pick<Worker, 'isActive' | 'inHand' | 'cancel' | 'stop'> {
  schedule: ScheduleBook
  runs: Omit<RunBook, 'save'>
  watches: WatchBook
  drafts: DraftBook
  paused: Pauses['current']
  nextRunAt(): number | null
  /** Runs it once, for a person. Null when there is nothing to do. */
  ask(request: RunRequest): Promise<Run | null>
  /** Lets a run that waits go on. */
  resume(run: Run): void
  /** From now on it works by itself, while it is switched on. */
  start(): void
  /** The rules have found something, which may be a new issue. */
  notice(): void
  settingsChanged(): void
}

export interface InvestigatorOptions extends Omit<Workshop, 'journal' | 'watches' | 'drafts' | 'save'> {
  workspace: Workspace
  schedule: ScheduleBook
  models: Models
}

const TICK_MS = 15_000
const GATHER_MS = 200
/** Under steady traffic, looking for new issues takes no more than this share of the time. */
const LOOKING_SHARE = 0.05

export async function openInvestigator(options: InvestigatorOptions): Promise<Investigator> {
  const { workspace, telemetry, rulebook, schedule, models, spending } = options
  const runs = await openRuns(workspace)
  const watches = await openWatches(workspace)
  const drafts = await openDrafts(workspace, telemetry, rulebook)
  const pauses = await openPauses(workspace, spending, INVESTIGATOR)
  const rounds = await openRounds(workspace, telemetry.investigations, () => schedule.current().everyMinutes)
  const turnsPerRun = (): number => schedule.current().turnsPerRun
  const workshop = {
    ...options,
    journal: workspace.journal,
    save: runs.save,
    runs,
    watches,
    drafts,
    turnsPerRun,
    isActive: (run: Run): boolean => worker.isActive(run),
  }
  const provider = (): ReturnType<Models['providerFor']> => models.providerFor('investigator')
  // Two plans at once would pick the same turns and issues.
  const oneAtATime = pLimit(1)
  const plan = (run: Run): Promise<boolean> => oneAtATime(() => planOn(run, workshop))
  let ticker: NodeJS.Timeout | undefined
  let [hasNews, isGathering, lookMs] = [true, false, 0]
  const isOn = (): boolean => ticker !== undefined && schedule.current().enabled
  const worker: Worker = createWorker({ workshop, pauses, provider, isOn, plan, openDue })
  // A crash can come in the middle of a cancel.
  for (const run of runs.open()) if (run.cancelled) await worker.cancel(run)

  /** Keeps the run only if it has work, and no run of the same request is open. */
  function open(run: Run): Promise<Run | null> {
    return oneAtATime(async () => {
      const same = runs.open().find(({ request }) => request === run.request)
      if (same || !(await planOn(run, workshop))) return same ?? null
      await runs.save(run)
      return run
    })
  }

  async function projects(): Promise<string[]> {
    return (await telemetry.reads.projects()).flatMap(({ project, turns }) => (turns > 0 ? project : []))
  }

  async function openDue(): Promise<void> {
    const isOpen = (trigger: Run['trigger']): boolean => runs.open().some((run) => run.trigger === trigger)
    if (Date.now() >= rounds.nextAt() && !isOpen('schedule')) {
      const { scope, commit } = await rounds.begin()
      if (scope.length > 0) await open(newRun({ trigger: 'schedule', request: 'schedule', scope, stages: WHOLE_RUN }))
      await commit()
      hasNews = true
    }
    if (hasNews && !isOpen('issue')) {
      hasNews = false
      const began = performance.now()
      const scope = (await projects()).map((project) => ({ project, arrivedAfter: 0 }))
      // A run takes only so many issues, so there may be more.
      if (await open(newRun({ trigger: 'issue', request: 'issue', scope, stages: ['explain'] }))) hasNews = true
      lookMs = performance.now() - began
    }
  }

  async function runFor(request: RunRequest): Promise<Run> {
    if ('issue' in request) {
      const { issue, task } = request
      if (task === 'draft' && (await promptingFindings(telemetry.issues, issue.issueId)).length === 0)
        throw new Refusal('conflict', 'no model has found this issue', 'A rule is drafted for what rules have missed.')
      const busy = runs
        .open()
        .filter(worker.isActive)
        .find(({ jobs }) =>
          jobs.some((job) => job.issueId === issue.issueId && job.kind === task && job.state === 'pending'),
        )
      return busy ?? newRun({ trigger: 'person', request: `${task} ${issue.issueId}`, jobs: [jobFor(task, issue)] })
    }
    const known = await projects()
    const { project: wanted } = request
    if (wanted && !known.includes(wanted)) {
      const hint =
        known.length > 0 ? `The projects are ${known.slice(0, 20).join(', ')}.` : 'No traces have arrived yet.'
      throw new Refusal('absent', `the project ${wanted} has no turns`, hint)
    }
    const scope = (wanted ? [wanted] : known).map((project) => ({ project, arrivedAfter: 0 }))
    return newRun({ trigger: 'person', request: `all ${wanted ?? ''}`, scope, stages: WHOLE_RUN })
  }

  function resume(run: Run): void {
    if (!provider()) throw noModel(models)
    if (run.endedAt === null) worker.press(run)
  }

  return {
    schedule,
    runs,
    watches,
    drafts,
    paused: pauses.current,
    isActive: worker.isActive,
    inHand: worker.inHand,
    cancel: worker.cancel,
    nextRunAt: () => (isOn() ? Math.max(Date.now(), rounds.nextAt(), pauses.current()?.until ?? 0) : null),
    resume,
    async ask(request) {
      if (!provider()) throw noModel(models)
      const run = await open(await runFor(request))
      if (run) resume(run)
      return run
    },
    start() {
      ticker = setInterval(worker.wake, TICK_MS)
      worker.wake()
    },
    notice() {
      if (isGathering) return
      isGathering = true
      setTimeout(
        () => {
          isGathering = false
          hasNews = true
          worker.wake()
        },
        Math.max(GATHER_MS, lookMs / LOOKING_SHARE),
      ).unref()
    },
    settingsChanged: () => (isOn() ? worker.wake() : worker.stopBackground()),
    stop() {
      clearInterval(ticker)
      return worker.stop()
    },
  }
}
