import type { Investigator } from '../agent/investigator/investigator.ts'
import { projectsOf, type Run } from '../agent/investigator/runs.ts'
import { issueOfWatch, MAX_WATCHES, type Watch, wordsIn } from '../agent/investigator/watches.ts'
import { sumSpent } from '../agent/spending.ts'
import { type INVESTIGATOR_ENDPOINTS, job as jobSchema } from './contract/investigator.ts'
import type { Handlers } from './endpoint.ts'
import { found, RequestError } from './errors.ts'
import type { Services } from './services.ts'
import type * as Api from './types.ts'

const WAITS = 'It was interrupted. It goes on when you run it again, or while the investigator is switched on.'

export function describeRun(run: Run, { isActive, inHand, paused }: Investigator): Api.Run {
  const { runId, trigger, startedAt, endedAt, jobs } = run
  const isRunning = isActive(run) || inHand()?.run === run
  const state = endedAt !== null ? (run.cancelled ? 'cancelled' : 'done') : isRunning ? 'running' : 'waiting'
  const count = (isCounted: (job: Run['jobs'][number]) => unknown): number => jobs.filter(isCounted).length
  return {
    runId,
    trigger,
    projects: projectsOf(run),
    state,
    note: state === 'waiting' ? (run.note ?? paused()?.message ?? WAITS) : state === 'done' ? run.note : null,
    startedAt,
    endedAt,
    counts: {
      jobs: jobs.length,
      jobsLeft: count((job) => job.state === 'pending'),
      jobsFailed: count((job) => job.state === 'failed'),
      turnsRead: new Set(jobs.flatMap(({ turns }) => turns.flatMap(({ turnId, read }) => (read ? turnId : [])))).size,
      findings: jobs.flatMap(({ findings }) => findings).length,
      reports: count((job) => job.reportId),
      drafts: count((job) => job.draftId),
    },
    spent: sumSpent(jobs.map(({ spent }) => spent)),
    jobs: jobs.map((stored) =>
      jobSchema.parse({
        ...stored,
        state: stored.state === 'pending' && inHand()?.job === stored ? 'running' : stored.state,
      }),
    ),
  }
}

export function investigatorHandlers(services: Services): Handlers<typeof INVESTIGATOR_ENDPOINTS> {
  const { investigator, models, spending, telemetry } = services
  const { schedule, runs, watches } = investigator
  const describe = (run: Run): Api.Run => describeRun(run, investigator)
  const runOf = ({ runId }: { runId: string }): Run => {
    const run = runs.get(runId.toLowerCase())
    if (!run) throw new RequestError(404, 'no such run', 'Check the id. Only the latest runs are kept.')
    return run
  }

  async function status(): Promise<Api.InvestigatorStatus> {
    const provider = models.providerFor('investigator')
    const { models: names, problem } = models.status()
    return {
      settings: schedule.current(),
      locked: schedule.locked(),
      model: names.investigator,
      problem,
      priced: provider !== null && spending.isPriced(provider),
      today: spending.today(),
      nextRunAt: provider && investigator.nextRunAt(),
      running: investigator.inHand()?.run.runId ?? null,
      paused: investigator.paused(),
    }
  }

  async function describeWatches(chosen: Watch[]): Promise<Api.Watch[]> {
    const all = chosen.length > 0 ? await telemetry.issues.list({}) : []
    return chosen.map((watch) => ({
      ...watch,
      issues: all
        .filter(({ issueId, project }) => issueId === issueOfWatch(watch, project))
        .map(({ issueId, project, turns }) => ({ issueId, project, turns })),
    }))
  }

  return {
    'GET /api/investigator': status,
    async 'PUT /api/investigator'({ body }) {
      const fixed = schedule.locked().filter((key) => body[key] !== undefined && body[key] !== schedule.current()[key])
      if (fixed.length > 0)
        throw new RequestError(409, `the config file sets ${fixed.join(', ')}`, 'Change it there, under investigator.')
      await schedule.change(body)
      investigator.settingsChanged()
      return status()
    },
    async 'GET /api/investigator/runs'({ query: { project, limit, offset } }) {
      const all = runs.all().filter((run) => project === undefined || projectsOf(run).includes(project))
      const page = all.slice(offset, offset + limit).map(describe)
      return { runs: page.map(({ jobs: _, ...summary }) => summary), total: all.length }
    },
    async 'POST /api/investigator/runs'({ body }) {
      const issueIds = 'issueId' in body ? [body.issueId.trim().toLowerCase()] : []
      const request =
        'issueId' in body
          ? { issue: found((await telemetry.issues.list({ issueIds }))[0], 'issue'), task: body.task }
          : body
      const run = await investigator.ask(request)
      return { run: run && describe(run) }
    },
    'GET /api/investigator/runs/{runId}': async ({ params }) => describe(runOf(params)),
    async 'POST /api/investigator/runs/{runId}/resume'({ params }) {
      investigator.resume(runOf(params))
      return describe(runOf(params))
    },
    async 'POST /api/investigator/runs/{runId}/cancel'({ params }) {
      await investigator.cancel(runOf(params))
      return describe(runOf(params))
    },
    'GET /api/watches': async ({ query }) => ({ watches: await describeWatches(watches.list(query.project)) }),
    async 'POST /api/watches'({ body: { text, project } }) {
      if (wordsIn(text).length === 0) throw new RequestError(400, 'the text has no words', 'Say what to watch for.')
      const known = (await telemetry.reads.projects()).map((one) => one.project)
      if (project && !known.includes(project))
        throw new RequestError(
          404,
          `there is no project ${project}`,
          `Leave it out for all, or name one of: ${known.join(', ')}`,
        )
      const watch = await watches.add(text, project || null)
      if (!watch) throw new RequestError(409, `there are ${MAX_WATCHES} watches already`, 'Remove one first.')
      return found((await describeWatches([watch]))[0], 'watch')
    },
    async 'DELETE /api/watches/{watchId}'({ params }) {
      await watches.remove(found(watches.get(params.watchId.toLowerCase()), 'watch').watchId)
      return { watches: await describeWatches(watches.list()) }
    },
  }
}
