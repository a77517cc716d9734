import { z } from 'zod'
import { TASKS } from '../../agent/providers/models.ts'
import { MAX_NOTE } from '../../store/labels.ts'
import type { Endpoints } from '../endpoint.ts'
import { chatEvent } from './chat-events.ts'
import { time } from './common.ts'
import { label } from './labels.ts'
import { inTimeZone } from './timeline.ts'

const id = z.string().max(500).optional()

const asking = z.strictObject({
  question: z.string().trim().min(1).max(10_000),
  page: z
    .strictObject({
      project: id,
      issueId: id,
      sessionId: id,
      turnId: id,
      spanId: id,
      ruleId: id,
      prompt: id,
      dataset: id,
      evaluator: id,
      experimentId: id,
      ...inTimeZone,
    })
    .prefault({})
    .describe('What the person is looking at'),
})

const asked = z.object({
  chatId: z.string(),
  afterSeq: z.int().describe('The events past it are those of this answer'),
})
const chat = z.object({ chatId: z.string(), title: z.string(), updatedAt: time, running: z.boolean() })
const chatList = z.object({ chats: z.array(chat).describe('The latest 200') })
const labels = z.array(label).describe("The user's thumbs on this chat's answers")
const ASK_HINT = 'Send JSON such as {"question": "Why was checkout slow yesterday?"}'

export const CHAT_ENDPOINTS = {
  'GET /api/assistant': {
    summary: 'Which model does which task',
    answer: z.object({
      models: z.record(z.enum(TASKS), z.string().nullable()),
      problem: z.string().nullable().describe('Why a model that was named cannot be used'),
      howToSet: z.array(z.object({ title: z.string(), commands: z.string() })),
    }),
  },
  'GET /api/chats': { summary: "The user's chats", answer: chatList },
  'POST /api/chats': {
    summary: 'Begins a chat with a question. The answer comes as its events',
    body: asking,
    answer: asked,
    hint: ASK_HINT,
  },
  'GET /api/chats/{chatId}': {
    summary: 'A chat with its events so far',
    answer: z.object({ chat, events: z.array(chatEvent), labels }),
  },
  'DELETE /api/chats/{chatId}': { summary: 'Deletes a chat. Its traces and their labels stay', answer: chatList },
  'POST /api/chats/{chatId}/questions': {
    summary: 'Asks the next question of a chat',
    body: asking,
    answer: asked,
    hint: ASK_HINT,
  },
  'POST /api/chats/{chatId}/cancel': { summary: 'Stops the answer that is running, if one is', answer: chat },
  'PUT /api/chats/{chatId}/approvals/{callId}': {
    summary: 'Approves or declines a change that the assistant wants to make',
    body: z.strictObject({ approved: z.boolean() }),
    answer: z.object({ approved: z.boolean() }),
    hint: 'Send JSON such as {"approved": true}',
  },
  'POST /api/chats/{chatId}/reruns/{callId}': {
    summary: 'What a call of a tool that only reads gives today. The chat is not changed',
    answer: z.object({ text: z.string() }),
  },
  'PUT /api/chats/{chatId}/labels/{turnId}': {
    summary: 'Says whether an answer was helpful, in place of what the user said before. turnId is its traceId',
    body: z.strictObject({ good: z.boolean(), note: z.string().trim().max(MAX_NOTE).nullish() }),
    answer: z.object({ labels }),
    hint: `Send JSON such as {"good": false, "note": "It counted the wrong day."}, with a note of at most ${MAX_NOTE} characters.`,
  },
  'DELETE /api/chats/{chatId}/labels/{turnId}': { summary: 'Takes that back', answer: z.object({ labels }) },
} satisfies Endpoints
