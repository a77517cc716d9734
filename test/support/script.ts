// What a scripted model does, in no wire format. test/support/model-server.ts serves it in each of them.

export interface ScriptedCall {
  tool: string
  /** A string goes out as it is, so that it can be broken. */
  args: object | string
}

export interface ScriptedReply {
  text?: string
  calls?: ScriptedCall[]
  /** It hit the output limit, or the model refused. */
  stop?: 'length' | 'refusal'
  usage?: { input: number; output: number }
  /** An HTTP error instead of a reply, or the format's own error for a prompt that is too long. */
  status?: number | 'overflow'
  /** The connection drops half-way through the stream. */
  breaks?: boolean
  /** The stream stops half-way, until this resolves or the client goes. */
  until?: Promise<unknown>
}

export interface SeenRequest {
  model: string
  system: string
  /** One for each text, call and result, in order. */
  parts: { role: 'user' | 'assistant' | 'call' | 'result'; text: string; tool?: string; failed?: boolean }[]
  tools: string[]
  /** As it came. */
  body: unknown
}

export type Script = (request: SeenRequest) => ScriptedReply | Promise<ScriptedReply>

export const use = (tool: string, args: object | string = {}): ScriptedReply => ({ calls: [{ tool, args }] })
export const sql = (statement: string, rest = {}) => use('run_sql', { sql: statement, ...rest })
export const finish = (answer: string, rest = {}) => use('finish', { answer, ...rest })
export const atOnce = (...replies: ScriptedReply[]): ScriptedReply => ({
  ...Object.assign({}, ...replies),
  calls: replies.flatMap((reply) => reply.calls ?? []),
})

/** The last goes on for ever. Requests without tools (memory, checkpoints) are answered by `aside`, and use up none. */
export function inTurn(replies: (ScriptedReply | Script)[], aside: Script = () => ({ text: 'unchanged' })): Script {
  let next = 0
  return (request) => {
    if (request.tools.length === 0) return aside(request)
    const reply = replies[Math.min(next++, replies.length - 1)]
    return typeof reply === 'function' ? reply(request) : reply
  }
}
