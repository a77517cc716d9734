import { z } from 'zod'
import { isTimeZone } from '../../store/buckets.ts'
import { time } from './common.ts'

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
