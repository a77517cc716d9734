import { DAY, type Extent, type Period, type Timeline, timelineAround, WEEK } from './buckets.ts'

/** Null when none of the turns in question began in the period. */
export type FindExtent = (period: Period) => Promise<Extent | null>

/** Every time that a span can carry. */
export const ALL_TIME: Period = { from: 0, to: Date.UTC(3000, 0) }
const MINUTE = 60_000
const FIRST_PLAUSIBLE = Date.UTC(2000, 0)

/** Leaves out the turns whose sender had no clock or a wrong one, unless there are no others. */
export async function plausibleExtent(find: FindExtent, now: number): Promise<Extent | null> {
  // To the minute, so that a page that polls asks the same again.
  const to = Math.ceil(now / MINUTE) * MINUTE + DAY
  return (await find({ from: FIRST_PLAUSIBLE, to })) ?? find(ALL_TIME)
}

/** The turns of the week before the latest one, however long ago that was. */
export async function latestActivity(find: FindExtent, now: number, timeZone: string): Promise<Timeline> {
  const last = (await plausibleExtent(find, now))?.last ?? now
  const week = await find({ from: Math.floor(last) - WEEK, to: Math.floor(last) + 1 })
  return timelineAround(week ?? { first: last, last }, timeZone)
}
