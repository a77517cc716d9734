import { z } from 'zod'

const UNIT_MS = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 }

/** An ISO time or date in a request. */
export const isoTime = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], 'expected a time such as 2026-12-01T09:30:00Z')
  .transform(Date.parse)

const stretch = z
  .string()
  .regex(/^[1-9]\d{0,3}[mhdw]$/, 'expected a stretch such as 90m, 24h, 7d or 2w')
  .transform((text) => Number.parseInt(text, 10) * UNIT_MS[text.at(-1) as keyof typeof UNIT_MS])

/** When a turn began. */
export const timeRange = z
  .object({
    from: isoTime.optional().describe('A turn began at or after this ISO time. A bare date is midnight UTC'),
    to: isoTime.optional().describe('That turn began before this ISO time. A bare date is midnight UTC'),
    last: stretch.optional().describe('Without from and to: that turn began in the last 90m, 24h, 7d, 2w…'),
  })
  .refine(({ from, to }) => !(Number(from) >= Number(to)), { path: ['to'], error: 'must be after from' })
