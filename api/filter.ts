import { createFilterReader } from '../agent/filter/filter.ts'
import type { Filter, Reading } from '../agent/filter/reading.ts'
import type { FILTER_ENDPOINTS } from './contract/filter.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'
import type { Answer } from './types.ts'

type Spelt = Omit<Answer<'GET /api/filter'>, 'modelCanHelp'>

export function filterHandlers({
  telemetry,
  rulebook,
  models,
  tracer,
  evals,
}: Services): Handlers<typeof FILTER_ENDPOINTS> {
  const { wording } = evals.prompts
  const reader = createFilterReader({ sessions: telemetry.sessions, rulebook, models, tracer, wording })
  return {
    async 'GET /api/filter'({ query }) {
      const { modelCanHelp, ...reading } = await reader.read(query)
      return { ...spell(reading), modelCanHelp }
    },
    async 'POST /api/filter'({ body, user, signal }) {
      const { added, note, ...reading } = await reader.readWithModel(body, user, signal)
      return { ...spell(reading), added: added.map(({ words, filter }) => ({ words, filter: asQuery(filter) })), note }
    },
  }
}

function spell({ filter, unread }: Reading): Spelt {
  return { filter: asQuery(filter), unread: unread.map((one) => ({ ...one, choices: one.choices.map(asQuery) })) }
}

export function asQuery({ from, to, ...rest }: Filter): Spelt['filter'] {
  return {
    ...rest,
    ...(from !== undefined && { from: new Date(from).toISOString() }),
    ...(to !== undefined && { to: new Date(to).toISOString() }),
  }
}
