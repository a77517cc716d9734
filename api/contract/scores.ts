import { z } from 'zod'
import { VERDICTS } from '../../evals/checks/check.ts'
import { STANDINGS } from '../../evals/evaluators/agreement.ts'
import { time } from './common.ts'
import { label } from './labels.ts'
import { bucket, timeline } from './timeline.ts'

export const score = z
  .object({
    project: z.string(),
    turnId: z.string().describe('For a session, its last turn'),
    evaluator: z.string(),
    version: z.int(),
    verdict: z.enum(VERDICTS).describe('unknown and error count in no rate'),
    reason: z.string(),
    model: z.string().nullable(),
    judgeTraceId: z.string().nullable(),
    sampled: z.boolean().describe('Chance picked its turn, so it counts in the pass rate'),
    scoredAt: time,
  })
  .meta({ id: 'Score', description: "An evaluator's verdict on a turn" })

const estimate = z
  .object({ value: z.number(), low: z.number(), high: z.number() })
  .nullable()
  .describe('With a 95% interval')
const tally = { passed: z.int(), failed: z.int(), unknown: z.int(), errors: z.int() }

export const rates = z.object({
  ...tally,
  passRate: estimate,
  trend: z.object({ ...timeline, buckets: z.array(z.object({ ...bucket, ...tally })) }).nullable(),
})

export const standing = z.enum(STANDINGS)

export const agreement = z.object({
  standing,
  summary: z.string(),
  confusion: z.object({
    bothPass: z.int(),
    bothFail: z.int(),
    missed: z.int().describe('People failed it, and the judge passed it'),
    falseAlarms: z.int().describe('People passed it, and the judge failed it'),
  }),
  kappa: estimate,
  needed: z.object({ pass: z.int(), fail: z.int() }).describe('How many more labelled turns it takes'),
  unscored: z.int().describe('Labelled turns that this version has yet to judge'),
  tied: z.int().describe('Turns that are left out, as people are evenly split'),
  disagreements: z
    .array(
      z.object({
        project: z.string(),
        turnId: z.string(),
        input: z.string().nullable(),
        good: z.boolean().describe('By the majority of its labels'),
        labels: z.array(label),
        score,
      }),
    )
    .describe("The latest first, without the turns that wait in the user's queue"),
  trial: z
    .object({
      parent: z.int(),
      turns: z.int(),
      before: estimate,
      after: estimate,
      fixed: z.int(),
      broken: z.int(),
      outcome: z.enum(['better', 'worse', 'unclear']),
      summary: z.string(),
    })
    .nullable()
    .describe('Kappa against that of the version that it was made from, on the held-out turns'),
  tooFewToAlign: z.string().nullable(),
})
