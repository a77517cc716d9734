import { setTimeout as sleep } from 'node:timers/promises'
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

/** Ends quietly when the stream breaks. Not by readline, which also splits at a U+2028 inside JSON. */
async function* eventsIn(body: ReadableStream<Uint8Array>): AsyncGenerator<ChatEvent | ChatDraft> {
  const decoder = new TextDecoder()
  let rest = ''
  try {
    for await (const bytes of body) {
      const lines = (rest + decoder.decode(bytes, { stream: true })).split('\n')
      rest = lines.pop() ?? ''
      for (const line of lines) if (line.startsWith('data:')) yield JSON.parse(line.slice('data:'.length))
    }
  } catch {
    // The caller resumes.
  }
}
