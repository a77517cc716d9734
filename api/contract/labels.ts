import { z } from 'zod'
import { time } from './common.ts'

export const label = z
  .object({
    project: z.string(),
    turnId: z.string(),
    name: z.string().describe("What was judged: a judge's name, or `helpful` for a thumb in the chat"),
    author: z.string(),
    good: z.boolean(),
    note: z.string().nullable(),
    labelledAt: time,
  })
  .meta({ id: 'Label', description: "A person's verdict on a turn" })
