import type { Run } from './agent.ts'
import type { Budget } from './budget.ts'
import type { Prompt, Reply } from './provider.ts'

/** The one way from a run to its model, so that every call is paid for, traced and counted. */
export async function callModel(
  { agent, trace, pay }: Run,
  budget: Budget,
  prompt: Prompt,
  respond: () => Promise<Reply>,
): Promise<Reply> {
  const traced = (): Promise<Reply> => trace.model(agent.provider, prompt, respond)
  const reply = await (pay ? pay(prompt, traced) : traced())
  budget.spend(prompt, reply)
  return reply
}
