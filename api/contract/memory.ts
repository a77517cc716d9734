import { z } from 'zod'
import { MAX_MEMORY } from '../../agent/harness/memory.ts'
import type { Endpoints } from '../endpoint.ts'

const notes = z
  .string()
  .overwrite((text) => text.replaceAll('\r\n', '\n').trim())
  .max(MAX_MEMORY)

const memory = z.object({
  text: z.string(),
  instructions: z.string(),
  defaultInstructions: z.string(),
  maxLength: z.int(),
})

export const MEMORY_ENDPOINTS = {
  'GET /api/memory': {
    summary: "The assistant's notes on the user, and the instructions of their writer",
    answer: memory,
  },
  'PUT /api/memory': {
    summary: 'Changes what is given. An empty text clears the notes, and empty instructions bring back the default',
    body: z.strictObject({ text: notes.optional(), instructions: notes.optional() }),
    answer: memory,
    hint: `Send JSON such as {"text": "I look after the checkout agent."}, of at most ${MAX_MEMORY} characters.`,
  },
} satisfies Endpoints
