import type { Call, Message, Provider } from '../../agent/harness/provider.ts'
import { stableId } from '../../store/ids.ts'

const VALID = /^[a-zA-Z_][\w-]{0,63}$/

/** Names that differ only in what is replaced must stay apart, hence the digest. */
function aliasOf(name: string): string {
  if (VALID.test(name)) return name
  const readable = name.replace(/[^\w-]+/g, '_').replace(/^[\d-]/, '_$&')
  return `${readable.slice(0, 55)}_${stableId(name).slice(0, 8)}`
}

/** A trace can name a tool anything, and the APIs take little. Only the wire sees the aliases. */
export function withAnyToolNames(provider: Provider): Provider {
  const renamed = (calls: Call[], rename: (name: string) => string): Call[] =>
    calls.map((call) => ({ ...call, tool: rename(call.tool) }))
  const aliased = (message: Message): Message => {
    if (message.role === 'user') return message
    if (message.role === 'tool') return { ...message, tool: aliasOf(message.tool) }
    return { ...message, calls: renamed(message.calls, aliasOf) }
  }
  return {
    vendor: provider.vendor,
    model: provider.model,
    async respond(prompt, io) {
      const used = prompt.messages.flatMap((message) => (message.role === 'tool' ? message.tool : []))
      const names = new Map([...used, ...prompt.tools.map(({ name }) => name)].map((name) => [aliasOf(name), name]))
      const tools = prompt.tools.map((tool) => ({ ...tool, name: aliasOf(tool.name) }))
      const reply = await provider.respond({ ...prompt, tools, messages: prompt.messages.map(aliased) }, io)
      return { ...reply, calls: renamed(reply.calls, (alias) => names.get(alias) ?? alias) }
    },
  }
}
