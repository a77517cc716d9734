import { formatCount } from '../../store/format.ts'
import type { Prompt, Reply } from '../harness/provider.ts'
import { LARGER_CONTEXT, TOOL_SUPPORT } from './failures.ts'

/** English prose has 4 to 5 characters to a token, and JSON and other scripts have fewer. */
const MOST_CHARACTERS_PER_TOKEN = 6
const SHORTEST_JUDGED = 1000
/** No server's context is smaller, so it had no need to cut a prompt that fits in this. */
const SMALLEST_CONTEXT = 2000

/**
 * Ollama cuts a prompt to fit, and llama.cpp drops the tools where the chat template has no place for them. Neither
 * says so, and only the count of tokens shows it.
 */
export function warningOf({ system, messages, tools }: Prompt, usage: Reply['usage']): string | undefined {
  const said = messages.flatMap((it) => [it.text, ...('calls' in it ? it.calls.map((call) => call.arguments) : [])])
  const textLength = lengthOf(system + said.join(''))
  const length = textLength + lengthOf(JSON.stringify(tools))
  if (!usage || length < SHORTEST_JUDGED) return undefined
  const mostRead = usage.input * MOST_CHARACTERS_PER_TOKEN
  if (length <= mostRead) return undefined

  const shortfall = `The model's server read only ${formatCount(usage.input, 'token')} of a prompt of about ${formatCount(Math.round(length / 400) * 100)}`
  return textLength <= mostRead && usage.input < SMALLEST_CONTEXT
    ? `${shortfall}, so it has probably left out the tools. ${TOOL_SUPPORT}`
    : `${shortfall}, so it has probably cut the prompt. ${LARGER_CONTEXT}`
}

/** A run of one character, such as padding, takes few tokens. */
function lengthOf(text: string): number {
  return text.replace(/(.)\1{2,}/gs, '$1').length
}
