import { ToolError } from './harness/tool.ts'
import { HOW_TO_SET, type Models } from './providers/models.ts'

/** A request that cannot be met, with the fix. A route answers it with a 4xx, and a tool gives it to its model. */
export class Refusal extends ToolError {
  readonly reason: 'invalid' | 'absent' | 'conflict'

  constructor(reason: Refusal['reason'], message: string, hint: string) {
    super(message, hint)
    this.reason = reason
  }
}

export function noModel(models: Models): Refusal {
  const ways = HOW_TO_SET.map(({ title, commands }) => `${title}:\n${commands.replace(/^/gm, '  ')}`).join('\n\n')
  const problem = models.status().problem ?? 'no model is set'
  return new Refusal('conflict', problem, `Start the server with one of these.\n\n${ways}`)
}
