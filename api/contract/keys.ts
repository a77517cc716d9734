import { z } from 'zod'
import { OWN_PROJECT } from '../../agent/own-project.ts'
import { ROLES } from '../access/caller.ts'
import type { Endpoints } from '../endpoint.ts'

const me = z.object({
  keysRequired: z.boolean(),
  name: z.string().nullable().describe('Of the key. Null without one'),
  role: z.enum(ROLES).nullable().describe('Null for someone who must sign in'),
})

const keys = z.object({
  keysRequired: z.boolean(),
  keys: z.array(
    z.object({ name: z.string(), role: z.enum(ROLES), project: z.string().nullable(), createdAt: z.number() }),
  ),
})

const newKey = z
  .strictObject({
    name: z
      .string()
      .trim()
      .normalize()
      .regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._@+-]{0,99}$/u, 'use up to 100 letters, digits, spaces and . _ @ + -'),
    role: z.enum(ROLES),
    project: z.string().trim().min(1).max(200).optional().describe('All that an ingest key sends goes there'),
  })
  .refine(({ role, project }) => role === 'ingest' || !project, 'only an ingest key can be held to a project')
  .refine(({ project }) => project !== OWN_PROJECT, `the project ${OWN_PROJECT} is for Tracehound's own traces`)

export const KEY_ENDPOINTS = {
  'GET /api/me': { summary: 'Whether keys are required, and who the caller is', answer: me },
  'POST /api/sign-in': {
    summary: "Trades a viewer's or an admin's key for a session cookie",
    body: z.strictObject({ key: z.string().trim().max(200) }),
    answer: me,
  },
  'POST /api/sign-out': { summary: "Ends the cookie's session", answer: z.object({}) },
  'GET /api/keys': { summary: 'The keys, without their secrets', answer: keys },
  'POST /api/keys': {
    summary: 'Makes a key, and shows it this once. From the first on, keys are required',
    body: newKey,
    answer: z.object({ key: z.string() }),
    hint: 'Such as: tracehound keys create shop-agent --role ingest --project shop',
  },
  'DELETE /api/keys/{name}': { summary: 'Revokes a key, and ends its sessions', answer: keys },
  'DELETE /api/keys': { summary: 'Revokes all keys, after which none is required on loopback', answer: keys },
  'GET /api/collector-settings': {
    summary: "What a collector takes from its main node: the keys' hashes, and how to redact",
    answer: z.object({
      keysRequired: z.boolean(),
      keys: z.array(
        z.object({
          hash: z.string(),
          name: z.string().nullable(),
          role: z.enum(ROLES),
          project: z.string().nullable(),
        }),
      ),
      redact: z.object({ secrets: z.boolean(), patterns: z.record(z.string(), z.string()), salt: z.string() }),
      publicUrl: z.string(),
      owner: z.string().nullable().describe('The id by which its ClickHouse database knows it'),
    }),
  },
} satisfies Endpoints
