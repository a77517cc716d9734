import { z } from 'zod'
import { caseTrialsSchema, designSchema, experimentSchema, resultsSchema } from '../../evals/experiments/experiment.ts'
import type { Endpoints } from '../endpoint.ts'

const experiments = z.object({ experiments: z.array(experimentSchema) })

export const EXPERIMENT_ENDPOINTS = {
  'GET /api/experiments': {
    summary: 'The experiments, the latest first',
    query: z.object({ dataset: z.string().optional() }),
    answer: experiments,
  },
  'POST /api/experiments': {
    summary: 'Starts one. It goes on, whoever listens',
    body: designSchema,
    answer: experimentSchema,
    hint: 'Send JSON such as {"dataset": "refunds", "variants": [{}, {"prompt": {"name": "support", "version": 2}}]}',
  },
  'GET /api/experiments/{experimentId}': { summary: 'Its design and progress', answer: experimentSchema },
  'GET /api/experiments/{experimentId}/results': {
    summary: 'Each variant against the baseline, and what became of each case, by the trials so far',
    answer: resultsSchema,
  },
  'GET /api/experiments/{experimentId}/trials': {
    summary: "One case, with each variant's transcripts and checks",
    query: z.object({ caseId: z.string() }),
    answer: caseTrialsSchema,
  },
  'POST /api/experiments/{experimentId}/cancel': {
    summary: 'Stops it. The trials that have ended stay',
    answer: experimentSchema,
  },
  'POST /api/experiments/{experimentId}/resume': {
    summary: 'Runs the trials that are missing or ended in an error',
    answer: experimentSchema,
  },
  'DELETE /api/experiments/{experimentId}': { summary: 'Deletes it, and gives the others', answer: experiments },
} satisfies Endpoints
