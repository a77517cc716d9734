import { describeCheck } from '../evals/checks/words.ts'
import { isJudge, labelsSince, poolOf, type Version, versionOf } from '../evals/evaluators/book.ts'
import { goldOf } from '../evals/evaluators/gold.ts'
import { tooFewToAlign } from '../evals/evaluators/jobs.ts'
import { ratesOf } from '../evals/evaluators/rates.ts'
import type { EVALUATOR_ENDPOINTS } from './contract/evaluators.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'

export function evaluatorHandlers({ evals, telemetry, models }: Services): Handlers<typeof EVALUATOR_ENDPOINTS> {
  const { evaluators, tasks } = evals
  const { book, jobs } = evaluators
  const described = (version: Version): Version & { label: string } => ({
    ...version,
    label: describeCheck(version.check),
  })

  return {
    async 'GET /api/evaluators'({ query: { project } }) {
      const listed = book.list().map(async (evaluator) => {
        const { name, live } = evaluator
        const inUse = evaluators.read(name)
        const standing = (await evaluators.agreement(name))?.standing ?? null
        const { trend: _, ...rates } = await ratesOf(telemetry.scores, evaluator, { version: inUse.version, project })
        return { ...inUse, label: describeCheck(inUse.check), standing, live, rates }
      })
      return { evaluators: await Promise.all(listed) }
    },
    'POST /api/evaluators': async ({ body: { name, ...draft } }) => ({
      name,
      version: (await evaluators.create(name, draft)).version,
    }),
    'POST /api/checks/try': ({ body: { check, ...on }, signal }) => evaluators.tryOn(check, on, signal),

    async 'GET /api/evaluators/{name}'({ params: { name }, query, user }) {
      const evaluator = book.get(name)
      const { inUse, live, versions } = evaluator
      const shown = versionOf(evaluator, query.version)
      const waiting = await evaluators.waiting(evaluator, user)
      const measured = await evaluators.agreement(name, shown.version)
      const pause = live && isJudge(evaluator) ? evaluators.pause() : null
      const [task = null] = [tasks.latest('score', name), tasks.latest('align', name)]
        .flatMap((one) => (one && one.startedAt >= labelsSince(evaluator) ? one : []))
        .sort((a, b) => Number(b.state === 'running') - Number(a.state === 'running') || b.startedAt - a.startedAt)
      return {
        name,
        inUse,
        live,
        task,
        shown: described(shown),
        versions: versions.map(described),
        pause: pause && { message: pause.message, until: pause.until },
        model: models.providerFor('judge')?.model ?? null,
        waiting: waiting.length,
        rates: await ratesOf(telemetry.scores, evaluator, { ...query, version: shown.version }),
        agreement: measured && {
          ...measured,
          unscored: measured.unscored.length,
          disagreements: measured.disagreements
            .filter(({ turnId }) => !waiting.includes(turnId))
            .map(({ agrees: _, isHeldOut: __, ...pair }) => pair),
          trial: await evaluators.trial(name, shown),
          tooFewToAlign: tooFewToAlign(await goldOf(telemetry, evaluator)),
        },
      }
    },
    async 'DELETE /api/evaluators/{name}'({ params: { name } }) {
      const { inUse } = book.get(name)
      await evaluators.remove(name)
      return { name, version: inUse }
    },
    'POST /api/evaluators/{name}/versions': async ({ params: { name }, body }) => ({
      name,
      version: (await evaluators.revise(name, body)).version,
    }),
    async 'PUT /api/evaluators/{name}/in-use'({ params: { name }, body: { version } }) {
      await evaluators.use(name, version)
      return { name, version }
    },
    async 'PUT /api/evaluators/{name}/live'({ params: { name }, body }) {
      await evaluators.setLive(name, body)
      return { live: book.get(name).live }
    },
    async 'DELETE /api/evaluators/{name}/live'({ params: { name } }) {
      await evaluators.setLive(name, null)
      return { live: null }
    },

    async 'GET /api/evaluators/{name}/scores'({
      params: { name },
      query: { project, version: wanted, ...page },
      user,
    }) {
      const evaluator = book.get(name)
      const { version, check } = versionOf(evaluator, wanted)
      const without = await evaluators.waiting(evaluator, user)
      return telemetry.scores.list(poolOf(check, project), { evaluator: name, version }, { ...page, without })
    },
    'POST /api/evaluators/{name}/score': async ({ params, body }) => (await jobs.score(params.name, body)).begin(),
    'POST /api/evaluators/{name}/align': async ({ params }) => (await jobs.align(params.name)).begin(),
  }
}
