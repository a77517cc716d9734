import { z } from 'zod'
import { stepSchema } from '../../evals/case.ts'
import { MAX_NOTE } from '../../store/labels.ts'
import type { Endpoints } from '../endpoint.ts'
import { ofProject } from './evaluators.ts'
import { label } from './labels.ts'
import { score } from './scores.ts'

const verdicts = z.object({
  label: label.nullable().describe("The user's own"),
  score: score.nullable().describe('Of the version in use. Null until the user has a label'),
})

const round = z.object({ turns: z.array(verdicts.extend({ turnId: z.string() })) })

export const LABELLING_ENDPOINTS = {
  'GET /api/evaluators/{name}/queue': { summary: "The user's round of turns to label", answer: round },
  'POST /api/evaluators/{name}/queue': {
    summary: 'Draws a new round in its place',
    body: z.strictObject(ofProject),
    answer: round,
  },
  'DELETE /api/evaluators/{name}/queue': { summary: 'Ends the round, so that its verdicts show again', answer: round },
  'GET /api/evaluators/{name}/turns/{turnId}': {
    summary: 'A turn or a session, as the judge is shown it',
    answer: verdicts.extend({
      project: z.string(),
      turnId: z.string(),
      system: z.string(),
      before: z.array(stepSchema),
      toJudge: z.array(stepSchema),
    }),
  },
  'PUT /api/evaluators/{name}/labels/{turnId}': {
    summary: "A person's verdict by the judge's rubric. Never send a model's",
    body: z.strictObject({ good: z.boolean(), note: z.string().trim().max(MAX_NOTE).optional() }),
    answer: verdicts,
  },
  'DELETE /api/evaluators/{name}/labels/{turnId}': { summary: 'Takes that back', answer: verdicts },
  'GET /api/turns/{traceId}/scores': {
    summary: "A turn's scores, by the versions in use",
    answer: z.object({
      scores: z.array(score),
      withheld: z.array(z.string()).describe('The judges for which the user has yet to label it'),
    }),
  },
} satisfies Endpoints
