import type { z } from 'zod'
import type { Tool, ToolContext, ToolResult } from './tool.ts'

interface PlannedTool<Schema extends z.ZodObject, Plan> extends Pick<Tool, 'name' | 'description'> {
  input: Schema
  /** Changes nothing. The person reads `action`, and `plan` is kept for `run`. */
  propose(input: z.output<Schema>): Promise<{ action: string; plan: Plan }>
  run(plan: Plan, input: z.output<Schema>, context: ToolContext): Promise<ToolResult>
}

/** A tool that runs what was approved, whatever has changed while the person decided. */
export function definePlannedTool<Schema extends z.ZodObject, Plan>({
  propose,
  run,
  ...spec
}: PlannedTool<Schema, Plan>): Tool {
  // Chats share a tool. Each call has an input object of its own, and a declined plan is collected with it.
  const proposals = new WeakMap<object, { plan: Plan }>()
  return {
    ...spec,
    async approval(input: z.output<Schema>) {
      const { action, plan } = await propose(input)
      proposals.set(input, { plan })
      return action
    },
    async run(input: z.output<Schema>, context) {
      const proposal = proposals.get(input)
      if (!proposal) throw new Error(`${spec.name} was run before its approval was asked for`)
      return run(proposal.plan, input, context)
    },
  }
}
