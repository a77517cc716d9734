import { z } from 'zod'
import { SUBJECT_KINDS } from '../../store/erasure.ts'
import type { Endpoints } from '../endpoint.ts'

const subject = {
  kind: z.enum(SUBJECT_KINDS),
  id: z.string().min(1).max(2000),
  project: z.string().min(1).optional().describe('For a session or a user: only in this project'),
}

const held = z.array(z.object({ what: z.string(), count: z.int() }))
const sizes = z.object({ bytesBefore: z.int(), bytesAfter: z.int() }).describe('Of the data folder')
const hint = 'Send { "kind": "user", "id": "…" }. The kinds are session, user and project.'

export const DATA_ENDPOINTS = {
  'POST /api/deletions/preview': {
    summary: 'What deleting a session, a user or a project would remove. It changes nothing',
    body: z.strictObject(subject),
    answer: z.object({ held, projects: z.array(z.string()).describe('Those that its turns are in') }),
    hint,
  },
  'POST /api/deletions': {
    summary: 'Deletes a session, a user or a project everywhere that it is held',
    body: z.strictObject({
      ...subject,
      compact: z.boolean().default(true).describe('Without it, the bytes stay in the files until they are compacted'),
    }),
    answer: z.object({
      held,
      stillIn: z.array(z.string()).describe('What people set up, such as rules or prompts, that names it and was left'),
      compacted: sizes.nullable(),
    }),
    hint,
  },
  'POST /api/compact': {
    summary: 'Writes the databases anew, without what was deleted. Other requests wait meanwhile',
    answer: sizes,
  },
} satisfies Endpoints
