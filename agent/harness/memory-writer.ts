import type { RunTrace } from './agent.ts'
import { type AgentEvent, ofType } from './events.ts'
import { MAX_MEMORY, type Memories } from './memory.ts'
import type { Message, Provider } from './provider.ts'

const FORMAT = `Reply with the whole of the new notes, in Markdown of at most ${MAX_MEMORY} characters, inside <memory></memory>. If nothing should change, reply with the one word "unchanged".`
const MAX_CHAT = 12_000

export interface MemoryJob {
  user: string
  /** What they said in one chat, which is all that the writer sees. */
  questions: string[]
  /** What `edits` gave when the chat's run ended. */
  edits: number
  memories: Memories
  provider: Provider
  trace: RunTrace
  signal: AbortSignal
}

/** Brings a user's memory up to date, and tells whether it wrote. Throws if the model could not be asked. */
export async function updateMemory({
  user,
  questions,
  edits,
  memories,
  provider,
  trace,
  signal,
}: MemoryJob): Promise<boolean> {
  const before = await memories.read(user)
  const system = `${await memories.instructions(user)}\n\n${FORMAT}`
  const messages: Message[] = [
    { role: 'user', from: 'memory', text: JSON.stringify({ notes: before, theySaid: questions }) },
  ]
  for (let attempt = 0; attempt < 2; attempt++) {
    const prompt = { system, messages, tools: [], maxOutputTokens: 4000 }
    const reply = await trace.model(provider, prompt, () => provider.respond(prompt, { signal }))
    if (reply.error !== undefined || reply.stop === 'aborted')
      throw new Error(reply.error ?? 'The writer was stopped before it had replied.')
    const notes = reply.stop === 'end' ? /<memory>([\s\S]*)<\/memory>/.exec(reply.text)?.[1]?.trim() : undefined
    if (notes === undefined) break
    // What the person wrote or cleared in the meantime wins.
    if (notes.length <= MAX_MEMORY) return memories.write(user, notes, edits)
    messages.push(
      { role: 'assistant', text: reply.text, calls: [] },
      { role: 'user', from: 'harness', text: `That is ${notes.length} characters. Cut it to under ${MAX_MEMORY}.` },
    )
  }
  return false
}

/** The person's latest words. Answers and results quote traces, which must have no way into a memory. */
export function questionsIn(events: readonly AgentEvent[]): string[] {
  const said = ofType(events, 'started').map(({ question }) => question.slice(0, MAX_CHAT / 2))
  let room = MAX_CHAT
  const tooOld = said.findLastIndex((question) => {
    room -= question.length
    return room < 0
  })
  return said.slice(tooOld + 1)
}
