import { z } from 'zod'
import { adminsOnlyShape } from '../admins-only.ts'
import { caseSchema } from '../case.ts'
import { promptChoiceSchema, targetSchema } from '../replay/target.ts'
import { comparisonSchema, summarySchema } from './compare.ts'
import { CHANGES } from './observation.ts'
import { outcomeSchema, trialSchema } from './trial.ts'

export const LIMITS = {
  experiments: 500,
  variants: 6,
  repeats: 10,
  evaluators: 10,
  trials: 10_000,
  /** Trials at a time, in one experiment and in all together. */
  concurrency: 8,
}

// One line, since an approval lists the names and must not be made to say more.
const name = z.string().trim().min(1).max(100).regex(/^.*$/, 'A name is one line')

const variant = z.strictObject({
  name: name.optional().describe('By default, what sets it apart'),
  target: targetSchema.default({ type: 'model' }),
  prompt: promptChoiceSchema.optional().describe('Without it, each case has the prompt that was recorded'),
})

export const designSchema = z.strictObject({
  name: name.optional(),
  dataset: name,
  version: z.int().min(1).optional().describe("The dataset's. By default the latest"),
  caseIds: z.array(z.string()).min(1).max(LIMITS.trials).optional().describe('By default all'),
  variants: z.array(variant).min(1).max(LIMITS.variants).describe('The first is the baseline'),
  evaluators: z.array(name).max(LIMITS.evaluators).default([]).describe("To pass besides each case's expectations"),
  repeats: z.int().min(1).max(LIMITS.repeats).default(1),
  concurrency: z.int().min(1).max(LIMITS.concurrency).default(4),
})

/** What is asked for. */
export type Design = z.input<typeof designSchema>

export const experimentSchema = z
  .object({
    experimentId: z.string(),
    name: z.string(),
    dataset: z.string(),
    version: z.int(),
    cases: z.int(),
    families: z.int().describe('The turns of a session are one family, as is a case with its variations'),
    variants: z.array(
      z.object({
        name: z.string(),
        target: targetSchema,
        prompt: z
          .object({ name: z.string(), version: z.int().nullable().describe('Null for a text') })
          .nullable()
          .describe('Null for the recorded one'),
      }),
    ),
    evaluators: z.array(z.object({ name: z.string(), version: z.int() })),
    unaligned: z
      .array(z.string())
      .describe("The judges that it rests on, and that people's labels do not bear out yet"),
    repeats: z.int(),
    concurrency: z.int(),
    state: z.enum(['running', 'done', 'cancelled', 'stopped']).describe('stopped: by failures or by a restart'),
    note: z.string().describe('Why it stopped'),
    total: z.int().describe('Trials'),
    done: z.int(),
    errors: z.int().describe('Of those done. Resuming tries them again'),
    startedAt: z.number().describe('Milliseconds since 1970'),
    ...adminsOnlyShape,
    endedAt: z.number().nullable(),
  })
  .meta({ id: 'Experiment' })

export const resultsSchema = z.object({
  experiment: experimentSchema,
  variants: z.array(
    z.object({ summary: summarySchema, comparison: comparisonSchema.nullable().describe('Null for the baseline') }),
  ),
  cases: z.array(
    z.object({
      caseId: z.string(),
      input: z.string().describe('Its beginning'),
      synthetic: z.boolean(),
      variants: z.array(
        z.object({
          outcomes: z.array(outcomeSchema).describe('Of the repeats that have ended'),
          change: z.enum(CHANGES).nullable().describe('Against the baseline. Null until both have tried it'),
          why: z.string().describe('Of the first repeat that did not pass'),
        }),
      ),
    }),
  ),
})

export const caseTrialsSchema = z.object({
  case: caseSchema,
  variants: z.array(z.array(trialSchema)).describe("Each variant's repeats"),
})

export type Experiment = z.output<typeof experimentSchema>
export type Results = z.output<typeof resultsSchema>
export type CaseTrials = z.output<typeof caseTrialsSchema>
