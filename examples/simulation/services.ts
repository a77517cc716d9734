import type { Clock } from '../shop-agent/clock.ts'
import type { Arguments } from '../shop-agent/model.ts'
import type { Tool } from '../shop-agent/tools.ts'
import type { Random } from './random.ts'
import type { Trouble } from './scenario.ts'

const USUAL_MS: Record<string, number> = {
  track_parcel: 420,
  issue_refund: 900,
  search_products: 180,
  get_reviews: 650,
}

/** Makes an in-memory tool behave like a remote service: it takes time, and may be in trouble. */
export function asService(tool: Tool, trouble: Trouble | undefined, clock: Clock, random: Random): Tool {
  const usualMs = USUAL_MS[tool.definition.name] ?? 70
  let calls = 0
  return {
    definition: tool.definition,
    async run(args: Arguments): Promise<unknown> {
      await clock.sleep(trouble?.ms ?? usualMs * (0.6 + random.next() ** 2 * 1.4))
      if (trouble?.fails && calls++ < trouble.fails.times) throw new Error(trouble.fails.error)
      return tool.run(args)
    },
  }
}
