import { type Prompt, versionOf } from '../evals/prompts/book.ts'
import { compareVersions, type Summary, summaryOf } from '../evals/prompts/summary.ts'
import { placeholdersIn, previousOf } from '../evals/prompts/versions.ts'
import type { PROMPT_ENDPOINTS } from './contract/prompts.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'
import type { Answer } from './types.ts'

export function promptHandlers({ evals: { prompts, optimiser } }: Services): Handlers<typeof PROMPT_ENDPOINTS> {
  const list = async (): Promise<{ prompts: Summary[] }> => ({ prompts: (await prompts.all()).map(summaryOf) })

  async function detailOf(prompt: Prompt): Promise<Answer<'GET /api/prompts/{name}'>> {
    const { own, inUse, versions, switches } = prompt
    const summary = summaryOf(prompt)
    const { base } = versionOf(prompt, inUse)
    return {
      ...summary,
      previous: previousOf(switches),
      placeholders: own?.kind === 'agent' ? placeholdersIn(own.text) : [],
      formerBuiltIn: summary.isOutdated && base ? await prompts.textOf(prompt, base) : null,
      versions: versions.map(({ hash, base, ...version }) => version).reverse(),
      switches: switches.toReversed(),
      optimising: optimiser.latest(prompt),
    }
  }

  return {
    'GET /api/prompts': list,
    'POST /api/prompts/lift': ({ body }) => prompts.lift(body),
    'GET /api/prompts/{name}': ({ params }) => prompts.get(params.name).then(detailOf),
    'DELETE /api/prompts/{name}': ({ params }) => prompts.remove(params.name).then(list),
    'GET /api/prompts/{name}/text': ({ params, query }) => prompts.read(params.name, query.version),
    'GET /api/prompts/{name}/diff': ({ params, query }) => compareVersions(prompts, params.name, query),
    'POST /api/prompts/{name}/versions': ({ params, body }) => prompts.save(params.name, { ...body, origin: 'typed' }),
    'POST /api/prompts/{name}/optimise': ({ params, body }) => optimiser.optimise(params.name, body),
    'POST /api/prompts/{name}/use': ({ params, body, user }) => prompts.use(params.name, body, user).then(detailOf),
    'POST /api/prompts/{name}/back': ({ params, body, user }) =>
      prompts.use(params.name, { ...body, version: 'previous' }, user).then(detailOf),
  }
}
