import { setTimeout as sleep } from 'node:timers/promises'
import { EventSourceParserStream } from 'eventsource-parser/stream'
import type { ChatDraft, ChatEvent } from '../../api/types.ts'
import { type Client, readAnswer } from '../client.ts'
import { UsageError } from '../errors.ts'

/** Before each new try. An event that arrives starts them over. */
const PAUSES_MS = [100, 400, 1000, 2000, 4000]

/** A chat's stored events past `afterSeq`, for as long as the caller reads. A stream that drops resumes where it was. */
export async function* follow(client: Client, chatId: string, afterSeq: number): AsyncGenerator<ChatEvent, never> {
  let [seen, failures] = [afterSeq, 0]
  for (;;) {
    const response = await client.fetch(`/api/chats/${chatId}/events?after=${seen}`).catch(() => undefined)
    if (response && !response.ok && response.status < 500) await readAnswer(client, response)
    for await (const event of response?.ok && response.body ? eventsIn(response.body) : []) {
      if (event.type === 'draft') continue
      seen = event.seq
      failures = 0
      yield event
    }
    const pause = PAUSES_MS[failures++]
    if (pause === undefined) {
      throw new UsageError(
        `Lost the connection to ${client.name}. If it still runs, the answer will be at ${client.name}/issues?chat=${chatId}`,
      )
    }
    await sleep(pause)
  }
}

/** Ends quietly when the stream breaks. */
async function* eventsIn(body: ReadableStream<Uint8Array>): AsyncGenerator<ChatEvent | ChatDraft> {
  const events = body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream())
  try {
    for await (const { data } of events) yield JSON.parse(data)
  } catch {
    // The caller resumes.
  }
}
