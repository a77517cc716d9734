import type { Rulebook } from '../../rules/rulebook.ts'
import { deadlineIn } from '../../store/deadline.ts'
import type { Sessions } from '../../store/sessions.ts'
import type { Reply } from '../harness/provider.ts'
import type { Models } from '../providers/models.ts'
import type { Tracer } from '../tracing.ts'
import type { Wording } from '../wording.ts'
import { type Addition, isForModel, promptFor, withReply } from './model.ts'
import { piecesOf } from './names.ts'
import { type Context, MAX_CHOICES, readWords } from './read.ts'
import type { Reading } from './reading.ts'

export interface FilterRequest {
  text: string
  project?: string | undefined
  timeZone: string
}

export interface FilterReader {
  /** By code alone. `modelCanHelp` says whether `readWithModel` would call a model. */
  read(request: FilterRequest): Promise<Reading & { modelCanHelp: boolean }>
  /** By code, and then at most one call. A failure leaves the code's reading, with a note. */
  readWithModel(request: FilterRequest, user: string, signal: AbortSignal): Promise<ModelReading>
}

type ModelReading = Reading & { added: Addition[]; note: string | null }

export interface FilterOptions {
  sessions: Pick<Sessions, 'names'>
  rulebook: Pick<Rulebook, 'current'>
  models: Pick<Models, 'providerFor'>
  tracer(): Promise<Pick<Tracer, 'start'>>
  wording: Wording
  timeoutMs?: number
}

export function createFilterReader({
  sessions,
  rulebook,
  models,
  tracer,
  wording,
  timeoutMs = 15_000,
}: FilterOptions): FilterReader {
  const rules = (): Record<string, string> =>
    Object.fromEntries(rulebook.current().entries.map(({ rule }) => [rule.id, rule.summary]))

  async function readByCode({
    text,
    project,
    timeZone,
  }: FilterRequest): Promise<{ reading: Reading; context: Context }> {
    const [{ casual }, names] = await Promise.all([
      import('chrono-node/en'),
      sessions.names({ project, words: piecesOf(text), usersPerWord: MAX_CHOICES }),
    ])
    const context = { names: { ...names, rule: Object.keys(rules()) }, chrono: casual, now: Date.now(), timeZone }
    return { reading: readWords(text, context), context }
  }

  /** Words that name a project are read again among its names. */
  async function readInProject(request: FilterRequest): ReturnType<typeof readByCode> {
    const first = await readByCode(request)
    const { project = request.project } = first.reading.filter
    return project === request.project ? first : readByCode({ ...request, project })
  }

  return {
    async read(request) {
      const { reading } = await readInProject(request)
      return { ...reading, modelCanHelp: reading.unread.some(isForModel) && models.providerFor('filter') !== null }
    },
    async readWithModel(request, user, cancelled) {
      const { reading, context } = await readInProject(request)
      const provider = models.providerFor('filter')
      const asItWas = (note: string | null): ModelReading => ({ ...reading, added: [], note })
      if (!provider || !reading.unread.some(isForModel) || cancelled.aborted) return asItWas(null)

      const prompt = promptFor(request.text, reading, context, rules(), wording)
      const trace = (await tracer()).start({ agent: 'filter', sessionId: undefined, user, question: request.text })
      const signal = AbortSignal.any([cancelled, deadlineIn(timeoutMs)])
      const reply = await trace.model(provider, prompt, () => provider.respond(prompt, { signal }))
      const result = reply.stop === 'end' ? withReply(reading, reply.text, context) : undefined
      if (!result) {
        const note = failureOf(reply)
        trace.end({ ended: cancelled.aborted ? 'cancelled' : 'error', answer: note, claims: [] })
        return asItWas(note)
      }
      const { rejected, ...rest } = result
      trace.end({ ended: 'finished', answer: JSON.stringify(rest), claims: [] })
      return {
        ...rest,
        note: rejected > 0 ? 'The model suggested something that did not check out, which was left out.' : null,
      }
    },
  }
}

function failureOf({ stop, error }: Reply): string {
  if (stop === 'aborted') return 'The model did not answer in time.'
  return error ? `The model could not be asked: ${error}` : 'The model did not answer with a filter.'
}
