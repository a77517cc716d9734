import { z } from 'zod'
import { SEVERITIES } from '../store/finding.ts'
import { type Case, stepSchema } from './case.ts'

const known = z.number().nullable()

export const conductSchema = z.object({
  steps: z.array(stepSchema).describe('All that followed the input, the answer too'),
  output: z.string().nullable().describe('Empty if it gave no answer, and null if that is not known'),
  durationMs: known,
  tokens: known,
  costUsd: known,
  modelCalls: known,
  toolCalls: known,
  findings: z
    .array(z.object({ rule: z.string(), severity: z.enum(SEVERITIES), message: z.string() }))
    .nullable()
    .describe('Null where there were no spans to scan'),
  unchecked: z
    .record(z.string(), z.string())
    .optional()
    .describe('The rules that could not judge a replay, each with the reason'),
})

/** What an agent did in one turn, live or replayed. */
export type Conduct = z.output<typeof conductSchema>

export type Figures = Omit<Conduct, 'steps' | 'output'>

/** Stands for earlier turns of which only the words are known. */
export const UNREAD: Figures = {
  durationMs: null,
  tokens: null,
  costUsd: null,
  modelCalls: null,
  toolCalls: null,
  findings: null,
}

/** What a check looks at. */
export interface Subject extends Pick<Case, 'system' | 'history' | 'input'>, Conduct {
  /** Whose rule settings hold. */
  project: string
  /** The replay stopped short, so a check can only fail on what has happened so far. */
  isPartial: boolean
  /** The figures and findings of the session's earlier turns, where they are known. */
  earlier?: Figures[]
}
