import { describeCheck } from '../evals/checks/words.ts'
import type { EVALUATOR_ENDPOINTS } from './contract/evaluators.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'

export function evaluatorHandlers({ evals: { evaluators } }: Services): Handlers<typeof EVALUATOR_ENDPOINTS> {
  return {
    'GET /api/evaluators': async () => ({
      evaluators: evaluators.book
        .list()
        .map(({ name }) => evaluators.read(name))
        .map((one) => ({ ...one, label: describeCheck(one.check) })),
    }),
    async 'POST /api/evaluators'({ body: { name, check } }) {
      await evaluators.book.create(name, { check, note: '' }, { inheritsLabels: false })
      return { name, version: evaluators.read(name).version }
    },
  }
}
