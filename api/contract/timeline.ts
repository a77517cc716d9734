import { z } from 'zod'
import { time } from './common.ts'

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en-US', { timeZone }))
  } catch {
    return false
  }
}

export const inTimeZone = {
  timeZone: z
    .string()
    .trim()
    .refine(isTimeZone, 'it is not a time zone such as Europe/Paris')
    .default('UTC')
    .describe('Buckets of time begin at round times on its clocks'),
}

export const period = { from: time, to: time.describe('Milliseconds since 1970. It is not part of the period') }
export const timeline = { ...period, per: z.string().describe('The size of a bucket, such as "6 hours" or "day"') }
export const bucket = {
  startTime: time.describe('Where the calendar begins it. The first bucket can count from a later time'),
  ...period,
}
