import pLimit from 'p-limit'
import { z } from 'zod'
import type { Provider } from '../../agent/harness/provider.ts'
import { ToolError } from '../../agent/harness/tool.ts'
import { noModel, Refusal } from '../../agent/refusal.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import type { Case } from '../case.ts'
import type { Task } from '../tasks.ts'
import type { Workbench } from '../workbench.ts'
import { findCases } from './changes.ts'
import { type Variation, withoutDuplicates } from './duplicates.ts'
import { DEFAULTS, LIMITS } from './limits.ts'
import type { Opened, Shelf } from './shelf.ts'
import { writeVariations } from './variations.ts'

export const synthesisSchema = z.strictObject({
  ids: z.array(z.string()).min(1).max(LIMITS.variations).optional().describe('The real cases to vary. By default all'),
  each: z.int().min(1).max(10).default(DEFAULTS.variationsEach).describe('How many variations of each'),
  guidance: z.string().trim().max(2000).optional().describe('What should vary'),
})

export type Synthesis = z.output<typeof synthesisSchema>

type Plan = { opened: Opened; provider: Provider; sources: Case[] }

export interface Synthesiser {
  /** What it would do, or a `Refusal`. It calls no model. */
  planSynthesis(name: string, asked: Synthesis): Promise<Plan>
  synthesise(name: string, asked: Synthesis): Promise<Task>
  latestSynthesis(name: string): Task | null
}

const AT_ONCE = 3

export function createSynthesiser(shelf: Shelf, bench: Workbench): Synthesiser {
  async function plan(name: string, { ids, each }: Synthesis): Promise<Plan> {
    const opened = await shelf.open(name)
    const chosen = ids ? findCases(opened, ids) : [...opened.contents.values()].filter(({ synthetic }) => !synthetic)
    const copy = chosen.find(({ synthetic }) => synthetic)
    if (copy) throw new Refusal('invalid', `${excerpt(copy.id)} is synthetic itself`, 'Choose real cases to vary.')
    if (chosen.length === 0) throw new Refusal('invalid', `${name} has no real case to vary`, 'Add a turn first.')
    const total = chosen.length * each
    const most = Math.min(LIMITS.variations, LIMITS.cases - opened.contents.size)
    if (total > most) {
      const message = `that would be ${formatCount(total, 'variation')}, and the limit is ${most}`
      throw new Refusal('invalid', message, 'Choose fewer cases, or fewer variations of each.')
    }
    const provider = bench.models.providerFor('chat')
    if (!provider) throw noModel(bench.models)
    return { opened, provider, sources: await opened.cases(chosen) }
  }

  return {
    planSynthesis: plan,
    latestSynthesis(name) {
      const task = bench.tasks.latest('synthesise', name)
      // A deleted dataset may have had the same name.
      return task && task.startedAt >= shelf.get(name).createdAt ? task : null
    },
    async synthesise(name, asked) {
      const { opened, provider, sources } = await plan(name, asked)
      return bench.tasks.begin({ kind: 'synthesise', subject: name }, async ({ signal, progress }) => {
        const earlier = await opened.cases([...opened.contents.values()].filter(({ synthetic }) => synthetic))
        const failures: string[] = []
        let done = 0
        const tell = (): void => progress(done, sources.length, `Varying ${formatCount(sources.length, 'case')}…`)
        tell()
        const batches = await pLimit(AT_ONCE).map(sources, async (source): Promise<Variation[]> => {
          // A model that has only ever failed is not paid to go on.
          if (signal.aborted || (failures.length === done && done >= AT_ONCE)) return []
          const taken = earlier.filter(({ synthetic }) => synthetic?.from === source.id).map(({ input }) => input)
          const order = { source, wanted: asked.each, taken, guidance: asked.guidance }
          const written = await writeVariations(bench, provider, order, signal)
          done++
          tell()
          if (typeof written !== 'string') return written
          failures.push(written)
          return []
        })
        signal.throwIfAborted()
        const written = batches.flat()
        const why = excerpt(failures[0] ?? '', 300)
        if (written.length === 0) throw new ToolError(`${provider.model} wrote no variation`, why)

        const { added } = await shelf.change(name, async ({ cases }) => ({
          put: withoutDuplicates(written, await cases()),
          note: `Synthetic cases, written by ${provider.model}`,
        }))
        const left = batches.filter((batch) => batch.length === 0).length
        const notes = [
          `Added ${formatCount(added, 'synthetic case')}, and dropped ${formatCount(written.length - added, 'duplicate')}.`,
          ...(left > 0 ? [`${formatCount(left, 'case')} could not be varied: ${why}`] : []),
        ]
        return { note: notes.join(' '), path: `/datasets/${name}?q=synthetic` }
      })
    },
  }
}
