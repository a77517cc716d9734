import type { Exchange, Happening } from '../../store/recording.ts'
import type { Part } from '../conventions/convention.ts'
import { pairUp } from './requests.ts'
import { isFromModel } from './transcript.ts'

export interface SplitPrompt extends Pick<Exchange, 'system' | 'input'> {
  history: Happening[]
  /** What the model had done about the input already, as when a turn goes on after an approval. */
  begun: Happening[]
}

/** Splits a prompt at the request in hand. `question` tells that from a reminder that is sent in the user's name. */
export function splitPrompt(prompt: Part[], question: string | undefined): SplitPrompt {
  const isUser = (part: Part): boolean => part.type === 'text' && part.role === 'user'
  const says = (part: Part, text: string | undefined): boolean => part.type === 'text' && part.text === text
  const system = prompt[0]?.type === 'text' && prompt[0].role === 'system' ? prompt[0].text : ''
  // Some senders give the instructions twice: on their own, and as the first message.
  const parts = prompt.filter((part, index) => index > 1 || isUser(part) || !says(part, system))
  const last = parts.findLastIndex(isUser)
  const start = parts.slice(0, Math.max(last, 0)).findLastIndex(isFromModel)
  const named = parts.findLastIndex((part, index) => index > start && isUser(part) && says(part, question))
  const asked = parts[named < 0 ? last : named]
  if (asked?.type !== 'text') return { system, input: null, history: [], begun: [] }
  const reply = parts.findIndex((part, index) => index > last && isFromModel(part))
  const end = reply < 0 ? parts.length : reply
  const history = happeningsIn(parts.slice(0, end).filter((part) => part !== asked))
  return { system, input: asked.text, history, begun: happeningsIn(parts.slice(end)) }
}

/** Each call with its result. */
function happeningsIn(parts: Part[]): Happening[] {
  const results = new Map(pairUp(parts).map(({ call, result }) => [call, result]))
  return parts.flatMap((part): Happening[] => {
    if (part.type === 'result') return []
    if (part.type === 'text') return [{ role: part.role === 'tool' ? 'user' : part.role, text: part.text }]
    const { text = null, failed = false } = results.get(part) ?? {}
    return [{ role: 'tool', tool: part.tool, arguments: part.arguments ?? null, result: text, failed }]
  })
}
