import { excerpt } from '../../store/format.ts'
import type { Journal } from '../../store/workspace.ts'
import type { Reach } from '../assistant/reach.ts'
import { citationChecker } from '../citations.ts'
import type { Run as HarnessRun, Settings } from '../harness/agent.ts'
import { type Ending, ofType } from '../harness/events.ts'
import { type EventLog, reopenLog } from '../harness/log.ts'
import { begin, runAgent } from '../harness/loop.ts'
import type { Provider } from '../harness/provider.ts'
import { INVESTIGATOR, OWN_PROJECT, SELF_INVESTIGATOR } from '../own-project.ts'
import { createPayer, type Obstacle } from '../payer.ts'
import { type Spending, sumSpent } from '../spending.ts'
import type { Toolkit } from '../tools/index.ts'
import { describeViews } from '../tools/schema.ts'
import type { Tracer } from '../tracing.ts'
import type { Wording } from '../wording.ts'
import { instructionsFor, situationOf } from './instructions.ts'
import type { Assignment, Desk } from './jobs/assignment.ts'
import { JOBS } from './jobs/index.ts'
import type { Job, JobTurn, Run } from './runs.ts'
import { turnsShown } from './shown.ts'

export interface Workshop extends Desk {
  journal: Journal
  toolkit: Toolkit
  /** Set while our own traces are for admins only. What it writes about another project is for all to read. */
  sharedReach?(): Reach | undefined
  spending: Spending
  settings(): Settings
  wording: Wording
  tracer(): Promise<Tracer>
  save(run: Run): Promise<void>
  onError(error: unknown): void
}

/** What kept a job from its end. It stays pending, with its log. */
export type Hindrance = Obstacle | { why: 'stopped' }

const ALWAYS = ['run_sql', 'schema', 'jq', 'grep']

/** Takes a job to its end and files what came of it, unless something hinders it. */
export async function perform(
  run: Run,
  job: Job,
  provider: Provider,
  signal: AbortSignal,
  given: Workshop,
): Promise<Hindrance | undefined> {
  const workshop = { ...given, ...(job.project !== OWN_PROJECT && given.sharedReach?.()) }
  const assignment = await JOBS[job.kind](job, workshop)
  if (!assignment) return abandon(run, job, 'skipped', 'What it was about has gone.', workshop)
  const log = await reopenLog(workshop.journal, job.jobId)
  const needless = await whyNeedless(run, job, workshop)
  if (needless) return abandon(run, job, 'skipped', needless, workshop)
  // A crash may have come between the ending and the filing.
  let ending: Ending | undefined = ofType(log.events, 'ended').find(isFinal)
  if (!ending) {
    const outcome = await attempt(run, job, { assignment, log, provider, signal }, workshop)
    if (outcome.hindrance) return outcome.hindrance
    ending = outcome.ending
  }
  const state = ending.result ? 'done' : 'failed'
  await close(run, job, { state, outcome: ending.answer }, { assignment, log, result: ending.result }, workshop)
  return undefined
}

/** Ends a job without the model. The turns that it has been shown still count as read. */
export async function abandon(
  run: Run,
  job: Job,
  state: 'failed' | 'skipped',
  outcome: string,
  workshop: Workshop,
): Promise<undefined> {
  const log = await reopenLog(workshop.journal, job.jobId)
  const assignment = ofType(log.events, 'replied').length > 0 ? await JOBS[job.kind](job, workshop) : null
  await close(run, job, { state, outcome }, { assignment, log, result: undefined }, workshop)
}

/** A job can wait for long, and a person may have dealt with its issue since. */
async function whyNeedless({ scope }: Run, job: Job, { telemetry, drafts }: Workshop): Promise<string | undefined> {
  const { issueId, jobId, kind, plannedAt } = job
  if (!issueId) return undefined
  const [issue] = await telemetry.issues.list({ issueIds: [issueId] })
  // A run with no scope is one that a person began for this very issue.
  if (scope.length > 0 && (issue?.state === 'muted' || issue?.state === 'resolved'))
    return `Its issue is ${issue.state}.`
  const isDone =
    kind === 'explain'
      ? (await telemetry.investigations.reports(issueId)).some(
          (one) => one.reportId !== jobId && one.filedAt > plannedAt,
        )
      : drafts.list().some((one) => one.issueId === issueId && one.draftId !== jobId && one.draftedAt > plannedAt)
  return isDone ? 'Another run has done it.' : undefined
}

function isFinal({ ended }: Ending): boolean {
  return ended === 'finished' || ended === 'forced'
}

async function attempt(
  run: Run,
  job: Job,
  {
    assignment,
    log,
    provider,
    signal,
  }: { assignment: Assignment; log: EventLog; provider: Provider; signal: AbortSignal },
  { telemetry, rulebook, toolkit, spending, settings, wording, tracer, save, onError }: Workshop,
): Promise<{ ending: Ending; hindrance: Hindrance | undefined }> {
  const { instructions, question, facts, deliverable } = assignment
  const wanted = [...ALWAYS, ...assignment.tools]
  const payer = createPayer(spending, provider, signal, async (spent) => {
    job.spent = sumSpent([job.spent, spent])
    await save(run)
  })
  // By this name, its turns are known never to call for another investigation.
  const name = job.project === OWN_PROJECT ? SELF_INVESTIGATOR : INVESTIGATOR
  const harnessRun: HarnessRun = {
    agent: {
      name,
      instructions: instructionsFor(job.kind, instructions, await describeViews(telemetry.sql), wording),
      wording,
      provider,
      tools: [...toolkit.always, ...toolkit.onDemand].filter((tool) => wanted.includes(tool.name) && !tool.approval),
      skills: [],
      settings: settings(),
      citationsIn: citationChecker(telemetry.reads, () => rulebook.current().entries.map(({ rule }) => rule.id)),
      deliverable,
    },
    task: {
      question,
      situation: situationOf(job.project, ofType(log.events, 'replied').length > 0),
      data: JSON.stringify({ project: job.project ?? `all but ${OWN_PROJECT}`, ...facts }),
      memory: '',
      project: job.project ?? undefined,
    },
    log,
    trace: (await tracer()).start({ agent: name, sessionId: run.runId, user: undefined, question }),
    signal: payer.signal,
    approve: async () => false,
    pay: payer.pay,
    onBug: onError,
  }
  job.model = provider.model
  job.traceIds.push(...[harnessRun.trace.traceId ?? []].flat())
  await begin(harnessRun)
  const ending = await runAgent(harnessRun)
  return { ending, hindrance: isFinal(ending) ? undefined : signal.aborted ? { why: 'stopped' } : payer.obstacle() }
}

async function close(
  run: Run,
  job: Job,
  ended: Pick<Job, 'state' | 'outcome'>,
  { assignment, log, result }: { assignment: Assignment | null; log: EventLog; result: object | undefined },
  { telemetry, journal, save }: Workshop,
): Promise<void> {
  const shown = turnsShown(log.events)
  const { model = '', traceId = null } = ofType(log.events, 'started').at(-1) ?? {}
  const filed = await assignment?.file(result, { runId: run.runId, model, traceId, ...shown })
  const isRead = (turnId: string): boolean =>
    result !== undefined && (job.kind === 'read' ? shown.read : shown.opened).has(turnId)
  const turns = job.turns.map((turn): JobTurn => ({ ...turn, read: isRead(turn.turnId) }))
  for (const turnId of shown.opened) {
    if (turns.some((turn) => turn.turnId === turnId)) continue
    const input = (await telemetry.reads.turn(turnId))?.turn.input
    turns.push({ turnId, picked: null, why: '', question: input ? excerpt(input, 200) : null, read: isRead(turnId) })
  }
  Object.assign(job, filed, ended, { turns, endedAt: Date.now() })
  await save(run)
  // Its trace has all the steps.
  await journal.remove(job.jobId)
}
