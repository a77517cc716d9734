import { z } from 'zod'
import { adminsOnlyShape } from '../../evals/admins-only.ts'
import { caseSchema, nameSchema } from '../../evals/case.ts'
import { checkSchema } from '../../evals/checks/check.ts'
import { IMPORT_MODES } from '../../evals/datasets/changes.ts'
import { DEFAULTS, LIMITS } from '../../evals/datasets/limits.ts'
import { sourceSchema } from '../../evals/datasets/sources.ts'
import { synthesisSchema } from '../../evals/datasets/synthesis.ts'
import type { Endpoints } from '../endpoint.ts'
import { searchText, time } from './common.ts'
import { task } from './tasks.ts'

const description = z.string().trim().max(2000)
const ids = z.array(z.string()).min(1).max(LIMITS.cases)

const input = z.string().regex(/\S/, 'It is empty').describe('What the user says')
const expect = z.array(checkSchema).max(LIMITS.checks)
const paging = {
  offset: z.coerce.number().int().min(0).default(0),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
}

const dataset = z
  .object({
    name: z.string(),
    description: z.string(),
    version: z.int().describe('Its latest. 0 until it has had a case'),
    cases: z.int(),
    synthetic: z.int().describe('How many of its cases a model wrote'),
    createdAt: time,
    changedAt: time,
    ...adminsOnlyShape,
    collecting: z.array(
      z.object({
        issueId: z.string(),
        title: z.string(),
        since: time.describe('Only turns that began after this are taken'),
        added: z.int(),
        max: z.int(),
        problem: z.string().nullable().describe('Why it has stopped short of max'),
      }),
    ),
  })
  .meta({ id: 'Dataset' })

export const changed = z.object({
  version: z.int().describe('The same as before, if nothing changed'),
  cases: z.int().describe('How many it has at that version'),
  added: z.int(),
  changed: z.int(),
  removed: z.int(),
})

export const atVersion = z.object({
  version: z.coerce.number().int().min(0).optional().describe('By default the latest'),
})

export const importQuery = z.strictObject({
  mode: z.enum(IMPORT_MODES).default('merge').describe('replace also removes the cases that the file lacks'),
  note: z.string().trim().max(300).optional().describe('For the version'),
})

const caseSummary = caseSchema.pick({ id: true, source: true, synthetic: true }).extend({
  input: z.string().describe('Its beginning'),
  expects: z.array(z.string()).describe('Each check in words'),
  historySteps: z.int(),
  toolCalls: z.int(),
})

export const DATASET_ENDPOINTS = {
  'GET /api/datasets': {
    summary: 'The datasets, the latest changed first',
    answer: z.object({ datasets: z.array(dataset) }),
  },
  'POST /api/datasets': {
    summary: 'Makes an empty dataset',
    body: z.strictObject({ name: nameSchema, description: description.default('') }),
    answer: dataset,
  },
  'GET /api/datasets/{name}': {
    summary: 'A dataset, with its latest task of writing synthetic cases',
    answer: z.object({ dataset, synthesis: task.nullable() }),
  },
  'PUT /api/datasets/{name}': { summary: 'Describes it', body: z.strictObject({ description }), answer: dataset },
  'DELETE /api/datasets/{name}': { summary: 'Deletes it, with all its versions', answer: z.object({}) },
  'GET /api/datasets/{name}/cases': {
    summary: 'A page of its cases, in the order of their ids',
    query: atVersion.extend({
      q: searchText.optional().describe('Words that the id, the input or the expectations must have'),
      ...paging,
    }),
    answer: z.object({ version: z.int(), total: z.int(), cases: z.array(caseSummary) }),
  },
  'POST /api/datasets/{name}/cases': {
    summary: "Adds a turn, a session or an issue's examples. It makes the dataset if there is none",
    body: sourceSchema,
    answer: changed.extend({
      ids: z.array(z.string()).describe("Of all the source's cases, those that were there already too"),
      skipped: z.array(z.object({ turnId: z.string(), reason: z.string() })),
    }),
  },
  'GET /api/datasets/{name}/cases/{caseId}': {
    summary: 'One case, whole',
    query: atVersion,
    answer: z.object({ case: caseSchema, expects: caseSummary.shape.expects }),
  },
  'PUT /api/datasets/{name}/cases/{caseId}': {
    summary: 'Changes its input or what it expects. The rest stays',
    body: z.strictObject({ input, expect }).partial(),
    answer: changed,
  },
  'POST /api/datasets/{name}/write': {
    summary: 'Adds a case that is given, and not taken from a trace',
    body: z.strictObject({
      input,
      expect: expect.optional(),
      system: z.string().optional(),
      like: z.string().optional().describe('The id of the case from which it takes all that is not given'),
    }),
    answer: changed.extend({ id: z.string() }),
  },
  'PUT /api/datasets/{name}/expectations': {
    summary: 'Replaces what these cases expect',
    body: z.strictObject({ ids, expect }),
    answer: changed,
  },
  'POST /api/datasets/{name}/remove': { summary: 'Removes cases', body: z.strictObject({ ids }), answer: changed },
  'GET /api/datasets/{name}/versions': {
    summary: 'Its versions, the newest first',
    answer: z.object({ versions: z.array(changed.extend({ version: z.int(), at: time, note: z.string() })) }),
  },
  'GET /api/datasets/{name}/changes': {
    summary: 'The cases that a version added, changed or removed, in the order of their ids',
    query: z.object({ version: z.coerce.number().int().min(1), ...paging }),
    answer: z.object({
      total: z.int(),
      differences: z.array(
        z.object({
          id: z.string(),
          before: caseSummary.nullable(),
          after: caseSummary.nullable(),
          parts: z.array(z.string()).describe('The keys that differ, where it has both'),
        }),
      ),
    }),
  },
  'POST /api/datasets/{name}/restore': {
    summary: 'Makes a new version with the cases of an earlier one',
    body: z.strictObject({ version: z.int().min(1) }),
    answer: changed,
  },
  'PUT /api/datasets/{name}/collecting/{issueId}': {
    summary: "Keeps adding the issue's new turns",
    body: z.strictObject({
      max: z.int().min(1).max(LIMITS.collected).default(DEFAULTS.collected).describe('The most cases that it adds'),
    }),
    answer: dataset,
  },
  'DELETE /api/datasets/{name}/collecting/{issueId}': { summary: 'Stops that', answer: dataset },
  'POST /api/datasets/{name}/synthesise': {
    summary: 'Has a model write variations of real cases',
    body: synthesisSchema,
    answer: task,
  },
} satisfies Endpoints
