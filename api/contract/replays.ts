import { z } from 'zod'
import { caseSchema } from '../../evals/case.ts'
import { agentRunSchema } from '../../evals/replay/own-agent.ts'
import { askedSchema, originShape, replayHeadSchema, savedReplaySchema } from '../../evals/replays/saved.ts'
import type { Endpoints } from '../endpoint.ts'

export const REPLAY_ENDPOINTS = {
  'GET /api/turns/{traceId}/cases': {
    summary: "A turn's requests, each as the case that a replay of it is given",
    answer: z.object({ cases: z.array(caseSchema) }),
  },
  'GET /api/replays': {
    summary: 'The replays that are kept, the latest first',
    answer: z.object({ replays: z.array(replayHeadSchema) }),
  },
  'POST /api/replays': {
    summary: "Starts a replay of a turn, or of a dataset's case",
    body: askedSchema,
    answer: savedReplaySchema,
    hint:
      'Send { "turnId": "…", "target": { "type": "model" } }. The types are model, http and assistant. ' +
      'Only "tracehound replay" runs a command.',
  },
  'GET /api/replays/{replayId}': { summary: 'A replay, beside what was recorded', answer: savedReplaySchema },
  'PUT /api/replays/{replayId}': {
    summary: 'Hands in the answer of an agent that the caller ran itself, as `tracehound replay --command` does',
    body: z.strictObject({ ...originShape, run: agentRunSchema }),
    answer: savedReplaySchema,
  },
  'POST /api/replays/{replayId}/cancel': { summary: 'Stops it', answer: savedReplaySchema },
} satisfies Endpoints
