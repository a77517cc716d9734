import { z } from 'zod'
import type { Workspace } from '../../store/workspace.ts'

export const scheduleSchema = z.strictObject({
  enabled: z.boolean().describe('It works in the background'),
  dailyUsd: z.number().min(0).max(1e6),
  dailyTokens: z.int().min(0).max(1e12).describe('Holds whether or not the price is known'),
  everyMinutes: z.number().min(1).max(10_080),
  turnsPerRun: z.int().min(0).max(200).describe('How many it reads in each project'),
})

export type Schedule = z.output<typeof scheduleSchema>
export type ScheduleChange = { [Key in keyof Schedule]?: Schedule[Key] | undefined }

const DEFAULTS: Schedule = { enabled: false, dailyUsd: 2, dailyTokens: 2_000_000, everyMinutes: 180, turnsPerRun: 12 }

/** What the config file sets is fixed, so that nobody raises from a browser a budget that was written down. */
export interface ScheduleBook {
  current(): Schedule
  locked(): (keyof Schedule)[]
  change(changed: ScheduleChange): Promise<void>
}

export async function openSchedule(workspace: Workspace, configured: () => ScheduleChange): Promise<ScheduleBook> {
  const saved = await workspace.collection<Schedule[keyof Schedule]>('investigator-settings')
  const given = (settings: ScheduleChange): [keyof Schedule, Schedule[keyof Schedule]][] =>
    scheduleSchema.keyof().options.flatMap((key) => (settings[key] === undefined ? [] : [[key, settings[key]]]))
  return {
    current: () => ({ ...DEFAULTS, ...Object.fromEntries([...saved.items, ...given(configured())]) }),
    locked: () => given(configured()).map(([key]) => key),
    async change(changed) {
      for (const [key, value] of given(changed)) await saved.put(key, value)
    },
  }
}
