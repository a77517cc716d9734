import { turnsMatching } from '../../rules/custom/backtest.ts'
import { groupBy } from '../../store/group.ts'
import type { Issue } from '../../store/issues.ts'
import { SqlError } from '../../store/sql.ts'
import { ASSISTANT, OWN_PROJECT, SELF_INVESTIGATOR } from '../own-project.ts'
import type { Desk } from './jobs/assignment.ts'
import { type Choice, pickTurns } from './picks.ts'
import { type Job, type JobKind, newJob, type Run, type RunBook, type Stage } from './runs.ts'
import type { Watch } from './watches.ts'

// What a run is to do is decided here, by code. Where there is nothing to do, no model is called.

export interface Planner extends Desk {
  runs: RunBook
  turnsPerRun(): number
  isActive(run: Run): boolean
}

export const WHOLE_RUN: Stage[] = ['aim', 'explain', 'search', 'follow-up', 'draft']

const ISSUES_PER_STAGE = 5
const TURNS_PER_JOB = 4
/** How long a job that came to nothing is left alone, unless a person asks. */
const REST_MS = 86_400_000
/** A turn with no root closes some minutes after it arrived, which can be after the run that it arrived before. */
const LATE_CLOSING_MS = 900_000

/** Plans stages until one has work. False when the run has none left. */
export async function planOn(run: Run, planner: Planner): Promise<boolean> {
  while (!run.jobs.some(({ state }) => state === 'pending')) {
    const [stage, ...later] = run.stages
    if (!stage) return false
    const jobs = await STAGES[stage](run, planner)
    if (run.cancelled) return false
    run.jobs.push(...jobs)
    run.stages = later
  }
  return true
}

export function jobFor(kind: JobKind, { project, issueId, title }: Issue): Job {
  return newJob({ kind, project, issueId, title })
}

const STAGES: Record<Stage, (run: Run, planner: Planner) => Promise<Job[]>> = {
  async aim(run, planner) {
    const isInHand = inHand(run, planner, 'aim')
    return [...new Set(run.scope.flatMap(({ project }) => planner.watches.list(project)))]
      .filter(({ sql, problem, watchId }) => (!sql || problem) && !isInHand(watchId))
      .map(({ project, watchId, text }) => newJob({ kind: 'aim', project, watchId, title: text }))
  },

  explain: (run, planner) => explanations(run, planner, () => true),

  'follow-up': (run, planner) =>
    explanations(run, planner, ({ issueId }) =>
      run.jobs.some(({ findings }) => findings.some((finding) => finding.issueId === issueId)),
    ),

  async search(run, planner) {
    const jobs: Job[] = []
    for (const scope of run.scope) jobs.push(...(await searches(run, scope, planner)))
    return jobs
  },

  async draft(run, planner) {
    const isInHand = inHand(run, planner, 'draft')
    const drafted = new Set([
      ...planner.drafts.list().map(({ issueId }) => issueId),
      ...planner.runs
        .all()
        .flatMap(({ jobs }) =>
          jobs.flatMap((job) => (job.kind === 'draft' && job.state === 'done' ? job.issueId : [])),
        ),
    ])
    return (await planner.telemetry.issues.list({ states: ['open', 'regressed'] }))
      .filter(({ sampled, verdict, issueId }) => sampled && verdict === 'real' && !drafted.has(issueId))
      .filter(({ project, issueId }) => isInScope(run, project) && !isInHand(issueId))
      .slice(0, ISSUES_PER_STAGE)
      .map((issue) => jobFor('draft', issue))
  },
}

function isInScope({ scope }: Run, project: string): boolean {
  return scope.some((one) => one.project === project)
}

/** Gives a test of whether a job of this kind on a subject would only repeat another. */
function inHand(
  run: Run,
  { runs, isActive }: Planner,
  kind: JobKind,
): (subject: string, arrivedAt?: number) => boolean {
  const all = runs.all().flatMap((other) => other.jobs.flatMap((job) => (job.kind === kind ? { other, job } : [])))
  const bySubject = groupBy(all, ({ job }) => job.issueId ?? job.watchId)
  return (subject, arrivedAt = Number.POSITIVE_INFINITY) =>
    (bySubject.get(subject) ?? []).some(({ other, job: { state, endedAt } }) => {
      if (other === run) return true
      // A person does not wait for a run that is itself waiting.
      if (run.trigger === 'person') return state === 'pending' && isActive(other)
      // With no new turn it would come to the same, and an idle server would go on calling the model.
      return endedAt === null || arrivedAt <= endedAt || (state !== 'done' && Date.now() - endedAt < REST_MS)
    })
}

async function explanations(
  run: Run,
  planner: Planner,
  isWanted: (issue: { issueId: string }) => boolean,
): Promise<Job[]> {
  const { investigations, issues } = planner.telemetry
  const isInHand = inHand(run, planner, 'explain')
  // This is where the recursion ends.
  const issueIds = (await investigations.unexplained({ project: OWN_PROJECT, agent: SELF_INVESTIGATOR }))
    .filter((due) => isInScope(run, due.project) && isWanted(due) && !isInHand(due.issueId, due.arrivedAt))
    .slice(0, ISSUES_PER_STAGE)
    .map(({ issueId }) => issueId)
  return issueIds.length > 0 ? (await issues.list({ issueIds })).map((issue) => jobFor('explain', issue)) : []
}

async function searches(run: Run, { project, arrivedAfter }: Run['scope'][number], planner: Planner): Promise<Job[]> {
  const count = planner.turnsPerRun()
  if (count === 0) return []
  const waiting = planner.runs.open().flatMap(({ jobs }) => jobs.filter(({ state }) => state === 'pending'))
  const { toRead, leads } = await pickTurns(planner.telemetry, {
    project,
    // Of our own turns, only those that people talk to are worth a reader. The rules see them all.
    agent: project === OWN_PROJECT ? ASSISTANT : undefined,
    arrivedAfter: Math.max(0, arrivedAfter - LATE_CLOSING_MS),
    except: new Set(waiting.flatMap(({ turns }) => turns.map(({ turnId }) => turnId))),
    count,
    watches: planner.watches
      .list(project)
      .map((watch) => ({ text: watch.text, narrow: (turnIds) => narrow(watch, turnIds, planner) })),
    seed: run.runId,
  })
  const plannedAt = Date.now()
  const jobOf = (kind: JobKind, choices: Choice[]): Job =>
    newJob({ kind, project, plannedAt, turns: choices.map((choice) => ({ ...choice, read: false })) })
  const batches = Array.from({ length: Math.ceil(toRead.length / TURNS_PER_JOB) }, (_, index) =>
    toRead.slice(index * TURNS_PER_JOB, (index + 1) * TURNS_PER_JOB),
  )
  return [...batches.map((batch) => jobOf('read', batch)), ...(leads.length > 0 ? [jobOf('hunt', leads)] : [])]
}

async function narrow({ watchId, sql }: Watch, turnIds: string[], { telemetry, watches }: Planner): Promise<string[]> {
  if (!sql) return turnIds
  return turnsMatching(telemetry.sql, sql, turnIds).catch(async (error) => {
    if (!(error instanceof SqlError)) throw error
    if (error.reason !== 'busy')
      await watches.change(watchId, { problem: `Its SQL failed, and will be written again: ${error.message}` })
    return turnIds
  })
}
