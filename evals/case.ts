import { z } from 'zod'
import type { Json } from '../store/json.ts'
import { checkSchema } from './checks/check.ts'

// The format of a dataset's lines. People keep these files in git, so a field is never renamed or given a new meaning.

const json = z.any() as z.ZodType<Json>

/** A name that goes into addresses and file names. */
export const nameSchema: z.ZodString = z
  .string()
  .regex(/^[a-z\d][a-z\d_-]{0,63}$/, 'A name has up to 64 lower-case letters, digits, hyphens and underscores')

const said = z.strictObject({ role: z.enum(['system', 'user', 'assistant']), text: z.string() })

const called = z.strictObject({
  role: z.literal('tool'),
  tool: z.string().min(1),
  arguments: json.default({}).describe('Text, if they were not JSON'),
  result: json.default(null).describe('Text or JSON. Null if it was not recorded'),
  failed: z.boolean().optional(),
})

/** Something said, or a call together with its result. */
export const stepSchema = z.discriminatedUnion('role', [said, called]).meta({ id: 'Step' })
export type Step = z.output<typeof stepSchema>
export type ToolStep = z.output<typeof called>

const tool = z.strictObject({
  name: z.string().min(1),
  description: z.string().default(''),
  parameters: z.record(z.string(), json).default({ type: 'object' }).describe('A JSON Schema'),
  inferred: z.boolean().optional().describe('The trace had no definition, so this one is made from its calls'),
})

export const caseSchema = z.strictObject({
  id: z.string().trim().min(1).max(200),
  input: z.string().describe('What the user says in this turn'),
  expect: z
    .array(checkSchema)
    .max(50)
    .default([{ type: 'rule' }]),
  source: z
    .strictObject({
      project: z.string(),
      sessionId: z.string().optional(),
      turnId: z.string().optional(),
      exchange: z.int().min(1).optional().describe('Which of the requests of that turn, where it holds several'),
      agent: z.string().optional(),
      model: z.string().optional(),
      issueId: z.string().optional(),
    })
    .optional(),
  synthetic: z
    .strictObject({ model: z.string(), from: z.string().optional().describe('The id of the case that it varies') })
    .optional()
    .describe('A model wrote it'),
  system: z.string().default('').describe('The system prompt, as recorded'),
  history: z.array(stepSchema).default([]).describe('The conversation before this turn'),
  tools: z.array(tool).default([]),
  recorded: z.array(stepSchema).default([]).describe('What the agent did then. Its results answer a replay'),
})

/** One turn to try again. It is a copy, which needs nothing from the trace that it came from. */
export type Case = z.output<typeof caseSchema>

/** Equal for cases that are no independent evidence: the turns of one session, and a case with its variations. */
export function familyOf({ id, source, synthetic }: Case): string {
  return source?.sessionId
    ? JSON.stringify([source.project, source.sessionId])
    : (source?.turnId ?? synthetic?.from ?? id)
}
