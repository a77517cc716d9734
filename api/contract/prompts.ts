import { z } from 'zod'
import { optimisingSchema } from '../../evals/optimiser/plan.ts'
import { ORIGINS } from '../../evals/prompts/versions.ts'
import type { Endpoints } from '../endpoint.ts'
import { time } from './common.ts'
import { task } from './tasks.ts'

const inQuery = z.coerce.number<number>().int().min(0)

const summary = z.object({
  name: z.string(),
  kind: z.enum(['user', 'agent', 'skill']).describe("The last two are Tracehound's own, whose version 0 is built in"),
  description: z.string(),
  inUse: z.int(),
  first: z.int().describe('Its versions are all from this one to `latest`'),
  latest: z.int(),
  changedAt: time.nullable().describe('When a version was last saved or switched to'),
  isOutdated: z.boolean().describe('The built-in text has changed since the version in use was derived from it'),
  isReplayable: z.boolean().describe('It can be tried in an experiment, and optimised'),
})

const proposal = z.object({
  reasoning: z.string(),
  model: z.string(),
  traceId: z.string().nullable(),
  dataset: z.string(),
  shown: z.array(z.string()).describe('The ids of the failing cases that the model was shown'),
  experimentId: z.string().nullable(),
})

const version = z.object({
  version: z.int(),
  note: z.string(),
  origin: z.enum(ORIGINS),
  parent: z.int().nullable(),
  savedAt: time.nullable(),
  turnId: z.string().nullable().describe('The turn that it was lifted from'),
  proposal: proposal.nullable().describe('How the optimiser came to it'),
})

const prompt = summary
  .extend({
    previous: z.int().nullable().describe('The version that going back leads to'),
    placeholders: z.array(z.string()).describe('What Tracehound fills in, and every version must have'),
    formerBuiltIn: z.string().nullable().describe('If it is outdated, the built-in text as it was'),
    versions: z.array(version).describe('The latest first'),
    switches: z
      .array(z.object({ from: z.int(), to: z.int(), at: time, user: z.string(), isBack: z.boolean() }))
      .describe('The latest first'),
    optimising: task.nullable().describe('The latest run of the optimiser'),
  })
  .meta({ id: 'Prompt' })

const prompts = z.object({ prompts: z.array(summary) })

const saved = z.object({
  name: z.string(),
  version: z.int(),
  isNew: z.boolean().describe('False if that version had this text already'),
  inUse: z.int(),
})

const from = z.int().min(0).optional().describe('Switch only if this is still the version in use')

export const PROMPT_ENDPOINTS = {
  'GET /api/prompts': { summary: "Your prompts, and then Tracehound's own", answer: prompts },
  'POST /api/prompts/lift': {
    summary: "Saves a turn's system prompt as a version. A turn of one of our own agents leads to that agent's prompt",
    body: z.strictObject({
      turnId: z.string().max(200),
      name: z.string().optional().describe('By default the prompt with this text, or one named for the agent'),
      exchange: z.int().min(1).optional().describe('Which of the requests of the turn, where it holds several'),
    }),
    answer: saved.extend({ version: z.int().nullable().describe("Null if our own agent's version cannot be told") }),
    hint: 'Send JSON such as {"turnId": "…", "name": "support"}',
  },
  'GET /api/prompts/{name}': { summary: 'A prompt, with its versions and switches', answer: prompt },
  'DELETE /api/prompts/{name}': { summary: 'Deletes a prompt of yours, with all its versions', answer: prompts },
  'GET /api/prompts/{name}/text': {
    summary: 'The text of the version in use, or of another',
    query: z.object({ version: inQuery.optional() }),
    answer: z.object({ name: z.string(), version: z.int(), text: z.string() }),
  },
  'GET /api/prompts/{name}/diff': {
    summary: 'What changes between two versions',
    query: z.object({
      from: inQuery.optional().describe('By default the one in use or, if that is `to`, its parent'),
      to: inQuery.optional().describe('By default the latest'),
    }),
    answer: z.object({ from: z.int(), to: z.int(), patch: z.string().describe('A unified diff. Empty for no change') }),
  },
  'POST /api/prompts/{name}/versions': {
    summary: 'Saves a version, and does not switch to it. A new name makes a new prompt',
    body: z.strictObject({
      text: z.string(),
      note: z.string().trim().max(500).default(''),
      parent: z.int().min(0).optional().describe('By default the version in use'),
    }),
    answer: saved,
    hint: 'Send JSON such as {"text": "You are…", "note": "Say when a refund fails"}',
  },
  'POST /api/prompts/{name}/use': {
    summary: 'Switches the version in use, from the next turn on',
    body: z.strictObject({ version: z.int().min(0), from }),
    answer: prompt,
    hint: 'Send JSON such as {"version": 2}',
  },
  'POST /api/prompts/{name}/back': {
    summary: 'Undoes the latest switch that has not been undone',
    body: z.strictObject({ from }),
    answer: prompt,
    hint: 'Send JSON such as {}',
  },
  'POST /api/prompts/{name}/optimise': {
    summary: 'Starts a task that proposes a version from failing cases, and tries it on others. It never switches',
    body: optimisingSchema,
    answer: task,
    hint: 'Send JSON such as {"dataset": "refunds"}',
  },
} satisfies Endpoints
