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

/** What a person is told of a bug. */
export const OWN_FAULT = "Tracehound failed. The server's log has the cause."

/** For a note, which has no place of its own for the fix. */
export function withHint({ message, hint }: ToolError): string {
  return `${message.replace(/\.$/, '')}. ${hint}`.trim()
}

export function noModel(models: Models): Refusal {
  const ways = HOW_TO_SET.map(({ title, commands }) => `${title}:\n${commands.replace(/^/gm, '  ')}`).join('\n\n')
  const problem = models.status().problem ?? 'no model is set'
  return new Refusal('conflict', problem, `Start the server with one of these.\n\n${ways}`)
}
