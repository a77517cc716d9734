import { HOUR, type Period, type Timeline, timelineOf } from '../store/buckets.ts'
import { type FindExtent, latestActivity, plausibleExtent } from '../store/extent.ts'
import { MOST_TURNS_RANKED } from '../store/overview.ts'
import type { OVERVIEW_ENDPOINTS } from './contract/overview.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'

const MOST_ROWS = 200

export function overviewHandlers({ telemetry: { overview } }: Services): Handlers<typeof OVERVIEW_ENDPOINTS> {
  return {
    async 'GET /api/overview'({ query: { project, timeZone, from, to, last } }) {
      const now = Date.now()
      const isRecent = last !== undefined && from === undefined && to === undefined
      const wanted = isRecent ? { from: Math.max(0, now - last) } : { from, to }
      const timeline = await timelineFor(wanted, (period) => overview.extent({ project, ...period }), now, timeZone)
      const scope = { project, from: timeline.from, to: timeline.to }
      const [[totals], [previous], buckets, tools, models] = await Promise.all([
        overview.figures(project, [{ from: scope.from, to: scope.to }] as const),
        overview.figures(project, [periodBefore(scope, now)] as const),
        overview.figures(project, timeline.buckets),
        overview.tools(scope, MOST_ROWS),
        overview.models(scope, MOST_ROWS),
      ])
      const percentilesEstimated = Math.max(totals.turns, previous.turns) > MOST_TURNS_RANKED
      return { ...timeline, percentilesEstimated, totals, previous, buckets, tools, models }
    },
  }
}

/** An open end reaches as far as the turns do, and at least to the present. */
async function timelineFor(
  { from, to }: { from?: number | undefined; to?: number | undefined },
  find: FindExtent,
  now: number,
  timeZone: string,
): Promise<Timeline> {
  if (from === undefined && to === undefined) return latestActivity(find, now, timeZone)
  if (from !== undefined && to !== undefined) return timelineOf({ from, to }, timeZone)
  const { first, last } = (await plausibleExtent(find, now)) ?? { first: now, last: now }
  const end = to ?? Math.max(now, Math.floor(last) + 1, (from ?? 0) + 1)
  return timelineOf({ from: from ?? Math.min(Math.floor(first), end - HOUR), to: end }, timeZone)
}

/** A period that is still going on is compared with as much of the one before as has passed of it. */
function periodBefore({ from, to }: Period, now: number): Period {
  const length = to - from
  return { from: from - length, to: (now > from ? Math.min(to, now) : to) - length }
}
