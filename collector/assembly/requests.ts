import { canonicalText } from '../../store/json.ts'
import type { CallPart, Part, ResultPart } from '../conventions/convention.ts'
import type { SpanNode } from './tree.ts'

/** A tool call as messages tell of it. */
export interface ToolRequest {
  call: CallPart
  /** The model call that asked for it, and its place among those that it asked for. */
  by: SpanNode
  index: number
  result: ResultPart | undefined
}

type Exchange = { call: CallPart; result: ResultPart | undefined }

/** How many unanswered requests are remembered. Far more than a model asks for at once. */
const MAX_UNANSWERED = 512

/**
 * Takes calls from each model call's output, and their results from the inputs that follow.
 * An input repeats all earlier calls, those of earlier turns too, so only its end is news.
 */
export function readRequests(modelCalls: SpanNode[]): ToolRequest[] {
  const requests: ToolRequest[] = []
  let unanswered: ToolRequest[] = []
  let previous: SpanNode | undefined

  for (const node of modelCalls) {
    const { input = [], output = [] } = node.facts
    if (previous && askedUnseen(previous, input)) {
      const by = previous
      const unseen = pairUp(input.slice(by.facts.input?.length))
      for (const [index, exchange] of unseen.entries()) requests.push({ ...exchange, by, index })
    } else if (unanswered.length > 0) {
      unanswered = input.some(({ type }) => type === 'call')
        ? answer(unanswered, pairUp(input))
        : answerById(unanswered, input)
    }
    for (const [index, exchange] of pairUp(output).entries()) {
      const request = { ...exchange, by: node, index }
      requests.push(request)
      if (!request.result) unanswered.push(request)
    }
    unanswered = unanswered.slice(-MAX_UNANSWERED)
    previous = node
  }
  return requests
}

/** Its output was not recorded, but the next input continues its input, and so shows what it asked for. */
function askedUnseen({ facts }: SpanNode, nextInput: Part[]): boolean {
  const last = facts.input?.at(-1)
  if (facts.output || !facts.input || !last) return false
  return JSON.stringify(last) === JSON.stringify(nextInput[facts.input.length - 1])
}

/** Gives each result to a call of the latest batch: the one with its id, or else the first that has none yet. */
export function pairUp(parts: Part[]): Exchange[] {
  const exchanges: Exchange[] = []
  let open: Exchange[] = []
  let answering = false
  for (const part of parts) {
    if (part.type === 'call') {
      if (answering) open = open.filter(({ call }) => call.id)
      answering = false
      const exchange = { call: part, result: undefined }
      exchanges.push(exchange)
      open.push(exchange)
    } else if (part.type === 'result') {
      answering = true
      const fits = ({ call }: Exchange): boolean => !(call.id && part.id) && (part.tool ?? call.tool) === call.tool
      const exchange = open.find(({ call }) => call.id && call.id === part.id) ?? open.find(fits)
      if (exchange) exchange.result = part
      open = open.filter((other) => other !== exchange)
    }
  }
  return exchanges
}

/** Works back from the end of the history until it meets a call that is no news. Returns those still unanswered. */
function answer(unanswered: ToolRequest[], history: Exchange[]): ToolRequest[] {
  let remaining = unanswered
  for (const { call, result } of history.toReversed()) {
    const candidates = remaining.filter(
      (request) => request.call.tool === call.tool && !(request.call.id && call.id && request.call.id !== call.id),
    )
    const request =
      candidates.findLast((other) => argumentsOf(other.call) === argumentsOf(call)) ??
      candidates.findLast((other) => (call.id && other.call.id === call.id) || isBlank(other.call))
    if (!request) break
    // Streamed outputs are sometimes recorded before their arguments have arrived.
    if (isBlank(request.call) && call.arguments) request.call = { ...request.call, arguments: call.arguments }
    request.result = result
    remaining = remaining.filter((other) => other !== request)
  }
  return unanswered.filter((request) => !request.result)
}

/** Where the provider keeps the history, an input has results without their calls. */
function answerById(unanswered: ToolRequest[], input: Part[]): ToolRequest[] {
  const results = new Map(input.flatMap((part) => (part.type === 'result' && part.id ? [[part.id, part]] : [])))
  for (const request of unanswered) request.result = results.get(request.call.id ?? '')
  return unanswered.filter((request) => !request.result)
}

function argumentsOf(call: CallPart): string {
  return canonicalText(call.arguments ?? '')
}

function isBlank(call: CallPart): boolean {
  return !call.arguments || call.arguments === '{}'
}
