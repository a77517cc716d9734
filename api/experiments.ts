import type { EXPERIMENT_ENDPOINTS } from './contract/experiments.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'

export function experimentHandlers({ evals: { experiments } }: Services): Handlers<typeof EXPERIMENT_ENDPOINTS> {
  return {
    'GET /api/experiments': async ({ query }) => ({
      experiments: experiments.list().filter(({ dataset }) => dataset === (query.dataset ?? dataset)),
    }),
    'POST /api/experiments': async ({ body }) => experiments.run(await experiments.plan(body)),
    'GET /api/experiments/{experimentId}': async ({ params }) => experiments.get(params.experimentId),
    'GET /api/experiments/{experimentId}/results': ({ params }) => experiments.results(params.experimentId),
    'GET /api/experiments/{experimentId}/trials': ({ params, query }) =>
      experiments.trials(params.experimentId, query.caseId),
    'POST /api/experiments/{experimentId}/cancel': ({ params }) => experiments.cancel(params.experimentId),
    'POST /api/experiments/{experimentId}/resume': ({ params }) => experiments.resume(params.experimentId),
    async 'DELETE /api/experiments/{experimentId}'({ params }) {
      await experiments.remove(params.experimentId)
      return { experiments: experiments.list() }
    },
  }
}
