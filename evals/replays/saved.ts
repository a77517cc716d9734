import { z } from 'zod'
import { adminsOnlyShape } from '../admins-only.ts'
import { caseSchema } from '../case.ts'
import { conductSchema } from '../conduct.ts'
import { outcomeSchema, trialSchema } from '../experiments/trial.ts'
import { promptChoiceSchema, targetSchema } from '../replay/target.ts'

const id = z.string().trim().min(1).max(200)

/** What to replay, and with which prompt. */
export const originShape = {
  turnId: id.optional(),
  exchange: z.int().min(1).optional().describe('Which request of the turn, from 1. Needed where it has several'),
  dataset: id.optional().describe('With caseId, in place of a turn'),
  caseId: id.optional(),
  prompt: promptChoiceSchema.optional().describe('In place of the recorded system prompt'),
}

export const askedSchema = z.strictObject({ ...originShape, target: targetSchema.default({ type: 'model' }) })
export type Asked = z.output<typeof askedSchema>
export type Origin = Omit<Asked, 'target'>

export const replayHeadSchema = z.object({
  replayId: z.string().describe('Also the id of its trace'),
  state: z.enum(['running', 'done', 'cancelled']).describe('A server that stops cancels it too'),
  outcome: outcomeSchema.nullable(),
  startedAt: z.number(),
  turnId: z.string().nullable().describe("Null for a dataset's case"),
  dataset: z.string().nullable(),
  caseId: z.string(),
  target: z.union([targetSchema, z.object({ type: z.literal('command') })]),
  ...adminsOnlyShape,
})

export const savedReplaySchema = replayHeadSchema
  .extend({
    case: caseSchema,
    prompt: z.object({ name: z.string().nullable(), version: z.int().nullable(), text: z.string() }).nullable(),
    recorded: conductSchema.describe('What the agent did at the time'),
    trial: trialSchema.nullable().describe("Once it is done: the replay, and what the case's checks made of it"),
  })
  .meta({ id: 'SavedReplay' })

export type ReplayHead = z.output<typeof replayHeadSchema>

/** A replay that a person asked for by itself, and not as part of an experiment. */
export type SavedReplay = z.output<typeof savedReplaySchema>
