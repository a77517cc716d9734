import { z } from 'zod'
import { nameSchema } from '../../evals/case.ts'
import { checkResultSchema, checkSchema, VERDICTS } from '../../evals/checks/check.ts'
import { MOST_SAMPLED } from '../../evals/evaluators/jobs.ts'
import type { Endpoints } from '../endpoint.ts'
import { time } from './common.ts'
import { agreement, rates, score, standing } from './scores.ts'
import { task } from './tasks.ts'
import { inTimeZone } from './timeline.ts'

export const ofProject = { project: z.string().optional().describe('Without it, all projects but tracehound') }
const ofVersion = { version: z.coerce.number().int().optional().describe('By default the one in use') }
const note = z.string().trim().max(1000).default('')
const share = z.number().gt(0).max(1)
const live = z.object({ project: z.string(), share, since: time }).nullable()
const saved = z.object({ name: z.string(), version: z.int().describe('The one in use') })

const summary = saved.extend({
  check: checkSchema,
  label: z.string().describe('The check in words'),
  isAligned: z.boolean().nullable().describe('Null for all but a judge'),
  standing: standing.nullable(),
  live,
  rates: rates.omit({ trend: true }),
})

const version = z.object({
  version: z.int(),
  check: checkSchema,
  label: z.string(),
  note: z.string(),
  createdAt: time,
  parent: z.int().nullable(),
  alignedBy: z.string().nullable().describe("The model that revised it on people's labels"),
  heldOutOnly: z.boolean().describe('It may have learnt from the other labels, so only the held-out ones measure it'),
})

export const EVALUATOR_ENDPOINTS = {
  'GET /api/evaluators': {
    summary: 'The evaluators',
    query: z.object(ofProject),
    answer: z.object({ evaluators: z.array(summary) }),
  },
  'POST /api/evaluators': {
    summary: 'Makes an evaluator',
    body: z.strictObject({ name: nameSchema, check: checkSchema, note }),
    answer: saved,
  },
  'POST /api/checks/try': {
    summary: 'Runs a check on one turn, and saves nothing',
    body: z.strictObject({
      check: checkSchema,
      turnId: z.string().max(200).optional().describe("By default the project's latest"),
      ...ofProject,
    }),
    answer: z.object({ project: z.string(), turnId: z.string(), result: checkResultSchema }),
  },
  'GET /api/evaluators/{name}': {
    summary: 'An evaluator, with the pass rate and the agreement of one version',
    query: z.object({ ...ofProject, ...ofVersion, ...inTimeZone }),
    answer: z.object({
      name: z.string(),
      inUse: z.int(),
      shown: version,
      versions: z.array(version),
      live,
      pause: z.object({ message: z.string(), until: time }).nullable().describe('Why live judging waits'),
      model: z.string().nullable().describe('The one that judges now'),
      rates,
      agreement: agreement.nullable(),
      waiting: z.int().describe("The turns of the user's queue that they have not labelled"),
      task: task.nullable().describe('The latest scoring or aligning'),
    }),
  },
  'DELETE /api/evaluators/{name}': { summary: 'Deletes it. Its scores and labels stay in SQL', answer: saved },
  'POST /api/evaluators/{name}/versions': {
    summary: 'Adds a version, and puts it in use',
    body: z.strictObject({ check: checkSchema, note }),
    answer: saved,
  },
  'PUT /api/evaluators/{name}/in-use': {
    summary: 'Chooses the version in use',
    body: z.strictObject({ version: z.int() }),
    answer: saved,
  },
  'PUT /api/evaluators/{name}/live': {
    summary: "Scores a share of a project's traffic from now on",
    body: z.strictObject({ project: z.string().trim().min(1).max(500), share }),
    answer: z.object({ live }),
  },
  'DELETE /api/evaluators/{name}/live': { summary: 'Stops that', answer: z.object({ live }) },
  'GET /api/evaluators/{name}/scores': {
    summary: "The turns with one verdict, the latest first, without those that wait in the user's queue",
    query: z.object({
      ...ofProject,
      ...ofVersion,
      verdict: z.enum(VERDICTS).default('fail'),
      offset: z.coerce.number().int().min(0).max(1e9).default(0),
      limit: z.coerce.number().int().min(1).max(200).default(20),
    }),
    answer: z.object({
      scores: z.array(
        z.object({ ...score.shape, sessionId: z.string(), startTime: time, input: z.string().nullable() }),
      ),
      total: z.int(),
    }),
  },
  'POST /api/evaluators/{name}/score': {
    summary: 'Begins to score a sample of the stored turns, or the labelled ones',
    body: z.discriminatedUnion('turns', [
      z.strictObject({
        turns: z.literal('sample'),
        count: z.int().min(1).max(MOST_SAMPLED).default(50),
        version: z.int().optional(),
        ...ofProject,
      }),
      z.strictObject({ turns: z.literal('labelled'), version: z.int().optional() }),
    ]),
    answer: task,
  },
  'POST /api/evaluators/{name}/align': {
    summary: 'Begins to revise a judge on half of the labels, and to test it on the rest',
    answer: task,
  },
} satisfies Endpoints
