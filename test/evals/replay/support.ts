import { afterAll, beforeAll } from 'vitest'
import { caseSchema } from '../../../evals/case.ts'
import { replaySchema } from '../../../evals/replay/target.ts'
import { startModelServer } from '../../support/model-server.ts'
import { startTestServer } from '../../support/server.ts'

export const called = (tool, args, result, rest = {}) => ({ role: 'tool', tool, arguments: args, result, ...rest })

export const caseOf = (fields = {}) =>
  caseSchema.parse({
    id: 'order',
    input: 'Where is order 7?',
    system: 'You help a shop.',
    source: { project: 'shop', agent: 'helper' },
    recorded: [
      called('get_order', { id: 7, full: true }, { state: 'shipped' }),
      { role: 'assistant', text: 'Shipped.' },
    ],
    ...fields,
  })

/** Gives the replies in order, and the last for ever. */
export function inOrder(replies) {
  let next = 0
  return (request) => {
    const reply = replies[Math.min(next++, replies.length - 1)]
    return typeof reply === 'function' ? reply(request) : reply
  }
}

/** A server and a scripted model for the tests of a file. */
export function setUpReplays(config = {}, env = {}) {
  const setUp = {
    model: undefined,
    server: undefined,
    async replay(one, target, { replies = [], prompt = undefined, signal = new AbortController().signal } = {}) {
      setUp.model.play(inOrder(replies))
      return replaySchema.parse(await setUp.server.evals.replayer.replay(one, target, prompt, signal))
    },
    async withConfig(changed, work) {
      setUp.server.configure({ ...config, ...changed })
      try {
        return await work()
      } finally {
        setUp.server.configure(config)
      }
    },
  }
  beforeAll(async () => {
    setUp.model = await startModelServer('anthropic')
    setUp.server = await startTestServer({ env: { ...setUp.model.env, ...env }, config })
  })
  afterAll(async () => {
    await setUp.server.close()
    await setUp.model.close()
  })
  return setUp
}

export const rulesIn = ({ findings }) => findings.map(({ rule }) => rule)
