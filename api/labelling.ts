import { vetJudge } from '../evals/evaluators/book.ts'
import type { LABELLING_ENDPOINTS } from './contract/labelling.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'

export function labellingHandlers({ evals }: Services): Handlers<typeof LABELLING_ENDPOINTS> {
  const { book, queue, labelling } = evals.evaluators
  return {
    'GET /api/evaluators/{name}/queue': async ({ params, user }) => ({
      turns: await labelling.round(params.name, user),
    }),
    async 'POST /api/evaluators/{name}/queue'({ params: { name }, user, body }) {
      await queue.draw(vetJudge(book.get(name)), user, body.project)
      return { turns: await labelling.round(name, user) }
    },
    async 'DELETE /api/evaluators/{name}/queue'({ params: { name }, user }) {
      await queue.end(vetJudge(book.get(name)), user)
      return { turns: [] }
    },
    async 'GET /api/evaluators/{name}/turns/{turnId}'({ params: { name, turnId }, user }) {
      const conversation = await labelling.conversation(name, turnId)
      return { ...conversation, ...(await labelling.verdicts({ name, turnId: conversation.turnId, user })) }
    },
    'PUT /api/evaluators/{name}/labels/{turnId}': ({ params, user, body: { good, note } }) =>
      labelling.set({ ...params, user }, { good, note: note || null }),
    'DELETE /api/evaluators/{name}/labels/{turnId}': ({ params, user }) => labelling.set({ ...params, user }, null),
    'GET /api/turns/{traceId}/scores': ({ params, user }) => labelling.scoresOf(params.traceId.toLowerCase(), user),
  }
}
