import type { Message, Role } from '../../store/turn.ts'
import type { Part, TextPart } from '../conventions/convention.ts'
import type { SpanNode } from './tree.ts'

export interface Transcript {
  /** What each model call added to the conversation. */
  said: Map<SpanNode, Omit<Message, 'position'>[]>
  /** Which user message each model call was working on. */
  episodes: Map<SpanNode, number>
  /** The model calls that take up the user's response to a reply of this turn. */
  resumed: Set<SpanNode>
}

/** Every prompt repeats the conversation so far, earlier turns included. This keeps what is new in each. */
export function readTranscript(modelCalls: SpanNode[]): Transcript {
  const transcript: Transcript = { said: new Map(), episodes: new Map(), resumed: new Set() }
  const seen = new Set<string>()
  const isNew = (key: string): boolean => !seen.has(key) && Boolean(seen.add(key))
  const episodeOfText = new Map<string, number>()
  let episode = 0
  let episodeCount = 0
  let handedOver = true
  let wasSummedUp = false

  for (const node of modelCalls) {
    if (node.facts.isAside) {
      wasSummedUp = true
      continue
    }
    const { input = [], output } = node.facts
    const instructions = textsOf(input, 'system').filter((part) => isNew(`system ${part.text}`))
    const { parts, end, answered } = latestUserMessages(input)
    const text = parts.map((part) => part.text).join('\n')
    // The place tells a retried prompt from a user who says the same thing again.
    const isNewHere = parts.length > 0 && (!answered || episodeCount === 0) && isNew(`${end} ${text}`)
    // After a checkpoint, the question in hand is put again in another place.
    const spoke = isNewHere && !(wasSummedUp && episodeOfText.has(text))
    wasSummedUp = false
    if (spoke && handedOver && episodeCount > 0 && input.some(isFromModel)) transcript.resumed.add(node)
    // Harnesses also speak as the user, with the same reminder after each tool result. That starts nothing new.
    if (spoke && (handedOver || !episodeOfText.has(text))) episodeOfText.set(text, ++episodeCount)
    episode = episodeOfText.get(text) ?? episode
    if (output) handedOver = !output.some((part) => part.type === 'call')

    const said = [...instructions, ...(spoke ? parts : []), ...textsOf(output ?? [], 'assistant')]
    transcript.said.set(
      node,
      said.map(({ role, text }) => ({ spanId: node.span.spanId, role, text })),
    )
    transcript.episodes.set(node, episode)
  }
  return transcript
}

function textsOf(parts: Part[], role: Role): TextPart[] {
  return parts.filter((part): part is TextPart => part.type === 'text' && part.role === role)
}

export function isFromModel(part: Part): boolean {
  return part.type === 'call' || (part.type === 'text' && part.role === 'assistant')
}

/** The last run of user messages, where it ends, and whether the model has replied since. */
function latestUserMessages(input: Part[]): { parts: TextPart[]; end: number; answered: boolean } {
  const end = input.findLastIndex((part) => part.type === 'text' && part.role === 'user') + 1
  const start = input.slice(0, end).findLastIndex(isFromModel) + 1
  return { parts: textsOf(input.slice(start, end), 'user'), end, answered: input.slice(end).some(isFromModel) }
}

export function questionIn(input: Part[] | undefined): string | undefined {
  return textsOf(input ?? [], 'user').at(-1)?.text
}

/** What an agent's output ends with, if that is something said to the user. */
export function answerIn(output: Part[] | undefined): string | undefined {
  const last = output?.at(-1)
  return last?.type === 'text' && last.role === 'assistant' ? last.text : undefined
}
