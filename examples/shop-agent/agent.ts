import type { Clock } from './clock.ts'
import {
  type Message,
  type Model,
  type Prompt,
  RateLimitError,
  type Reply,
  type ToolCall,
  type ToolResponse,
  textMessage,
} from './model.ts'
import { traceModelCall, traceToolCall, traceTurn } from './spans.ts'
import type { Tool } from './tools.ts'

export interface Agent {
  instructions: string
  model: Model
  tools: Tool[]
  clock: Clock
}

export interface Conversation {
  id: string
  customerId: string
  messages: Message[]
}

const MAX_STEPS = 50
const MAX_TOKENS = 400
const MAX_ATTEMPTS = 8

/** One turn: call the model, run the tools that it asks for, and repeat until it answers. */
export function answer(
  agent: Agent,
  conversation: Conversation,
  question: string,
): Promise<{ text: string; traceId: string }> {
  const { instructions, tools, clock } = agent
  const { id, customerId, messages } = conversation
  const prompt = { instructions, tools: tools.map((tool) => tool.definition), messages, maxTokens: MAX_TOKENS }

  return traceTurn(clock, { agent: 'shop-support', conversationId: id, userId: customerId, question }, async () => {
    messages.push(textMessage('user', question))
    for (let step = 0; step < MAX_STEPS; step++) {
      const { message } = await callModel(agent, prompt)
      messages.push(message)
      const calls = message.parts.filter((part) => part.type === 'tool_call')
      if (calls.length === 0) return message.parts.map((part) => (part.type === 'text' ? part.content : '')).join('')
      messages.push({ role: 'tool', parts: await Promise.all(calls.map((call) => callTool(agent, call))) })
    }
    throw new Error(`No answer after ${MAX_STEPS} steps`)
  })
}

async function callModel({ model, clock }: Agent, prompt: Prompt): Promise<Reply> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await traceModelCall(clock, model, prompt)
    } catch (error) {
      if (!(error instanceof RateLimitError) || attempt === MAX_ATTEMPTS) throw error
      await clock.sleep(Math.min(250 * 2 ** attempt, 8000))
    }
  }
}

/** A failure goes back to the model as the result, so that it can try another way. */
async function callTool({ tools, clock }: Agent, call: ToolCall): Promise<ToolResponse> {
  const response = await traceToolCall(clock, call, async () => {
    const tool = tools.find(({ definition }) => definition.name === call.name)
    if (!tool) throw new Error(`Unknown tool: ${call.name}`)
    return tool.run(call.arguments)
  }).catch((error: Error) => ({ error: error.message }))
  return { type: 'tool_call_response', id: call.id, response }
}
