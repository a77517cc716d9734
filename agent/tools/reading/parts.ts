import { excerpt, formatDuration } from '../../../store/format.ts'
import type { Label } from '../../../store/labels.ts'
import type { TurnDetail } from '../../../store/reads.ts'
import { endTimeOf } from '../../../store/span.ts'
import type { Passage, Transcript } from '../../../store/transcript.ts'
import { fitText, split } from './passages.ts'
import { stepsOf } from './steps.ts'

/** One member of the result. Those that are `listed` gather in a list under their key. */
export interface Part {
  key: string
  value: unknown
  listed?: boolean
}

/** Instructions that were cut cannot be seen to be ignored, so they get this many times the room of other texts. */
const PROMPT_FACTOR = 5
const ENDS_FACTOR = 2
const MAX_ENDS = 6000
const PROMPT_PIECE = 3400
const MAX_LISTED = 8

/** All that there is to read of a turn, in order, given the room for each text. */
export function partsOf(detail: TurnDetail, transcript: Transcript, labels: Label[]): (room: number) => Part[] {
  const { messages, calls, question, answer } = transcript
  const prompt = messages.filter(({ role, spanId }) => role === 'system' && spanId === messages[0]?.spanId)
  const asked = messages.find(({ role, text }) => role === 'user' && text.digest === question?.digest)
  const lastPosition = Math.max(messages.at(-1)?.position ?? 0, calls.at(-1)?.position ?? 0)
  const answered = messages.findLast(({ role, text }) => role === 'assistant' && text.digest === answer?.digest)
  // A question or an answer in the midst of the steps stays there too, or they would make no sense.
  const opens = asked === messages.find((message) => !prompt.includes(message))
  const apart = new Set([...prompt, opens && asked, answered?.position === lastPosition && answered])
  const steps = stepsOf(
    messages.filter((message) => !apart.has(message)),
    calls,
    detail,
  )
  const topSpanId = (detail.spans.find((span) => span.parentSpanId === null) ?? detail.spans[0])?.spanId
  const cutOff = detail.modelCalls.at(-1)?.finishReason === 'length' || undefined
  const [before, after] = [earlierTurns(transcript), afterwards(detail, transcript, labels)]

  return (room) => {
    const end = (passage: Passage | null, spanId = topSpanId): object => ({
      span_id: spanId,
      text: passage ? fitText(passage, Math.min(room * ENDS_FACTOR, MAX_ENDS)) : '[not recorded]',
    })
    const instructions = prompt.flatMap(({ spanId, text }) =>
      split(fitText(text, Math.max(200, (room * PROMPT_FACTOR) / prompt.length)), PROMPT_PIECE).map((piece) => ({
        span_id: spanId,
        text: piece,
      })),
    )
    return [
      ...(prompt.length > 0
        ? list('system_prompt', instructions)
        : [{ key: 'system_prompt', value: '[not recorded]' }]),
      ...before,
      { key: 'question', value: end(question, asked?.spanId) },
      ...list(
        'steps',
        steps.map((step) => step.show(room)),
      ),
      ...otherSpans(detail),
      { key: 'answer', value: { ...end(answer, answered?.spanId), cut_off_by_token_limit: cutOff } },
      ...after,
    ]
  }
}

function list(key: string, values: unknown[]): Part[] {
  return values.map((value) => ({ key, value, listed: true }))
}

function earlierTurns({ before, turnsBefore }: Transcript): Part[] {
  if (before.length === 0) return []
  const note = `The last ${before.length} of ${turnsBefore}, in short and without their tools' results. A fact may come from one of them: read_turn has each.`
  const turns = before.map(({ turnId, question, answer, tools }) => ({
    turn_id: turnId,
    user: question && excerpt(question, 200),
    tools: tools.length > 0 ? excerpt(tools.join(', '), 120) : undefined,
    assistant: answer && excerpt(answer, 300),
  }))
  return list('earlier_turns', [note, ...turns])
}

/** What the messages and calls do not tell: documents that were fetched, and failures outside any tool. */
function otherSpans({ spans, toolCalls }: TurnDetail): Part[] {
  const calls = new Set(toolCalls.map(({ spanId }) => spanId))
  const others = spans.filter(
    ({ spanId, kind, status }) => !calls.has(spanId) && (kind === 'retrieval' || status === 'error'),
  )
  return list(
    'other_spans',
    others.slice(0, MAX_LISTED).map(({ spanId, name, kind, status }) => ({
      span_id: spanId,
      name: excerpt(name),
      failed: status === 'error' || undefined,
      documents: kind === 'retrieval' ? '[CUT: all, in read_span]' : undefined,
    })),
  )
}

function afterwards({ turn, findings }: TurnDetail, { next }: Transcript, labels: Label[]): Part[] {
  const reply = next?.question && {
    turn_id: next.turnId,
    after: formatDuration(Math.max(0, next.startTime - endTimeOf(turn))),
    text: excerpt(next.question, 500),
  }
  return [
    ...(reply ? [{ key: 'next_user_message', value: reply }] : []),
    ...list(
      'findings',
      findings.slice(0, MAX_LISTED).map(({ rule, model, severity, message, issueId, spanIds, mark }) => ({
        rule,
        by_model: model ?? undefined,
        severity,
        message: excerpt(message, 240),
        issue_id: issueId,
        span_id: spanIds[0],
        marked: mark ?? undefined,
      })),
    ),
    ...list(
      'labels',
      labels
        .slice(-MAX_LISTED)
        .map(({ name, good, note }) => ({ name: excerpt(name), good, note: note ? excerpt(note, 500) : undefined })),
    ),
  ]
}
