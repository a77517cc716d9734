import type { ChatEvent } from '../../api/types.ts'

export type EventOf<Type extends ChatEvent['type']> = Extract<ChatEvent, { type: Type }>
export type View = NonNullable<EventOf<'tool_done'>['view']>
export type Claim = EventOf<'ended'>['claims'][number]

export interface Step {
  type: 'step'
  callId: string
  tool: string
  arguments: string
  /** `approved` is missing while it waits. */
  approval?: { action: string; approved?: boolean }
  done?: EventOf<'tool_done'>
}

export type Entry = Step | { type: 'said'; seq: number; text: string } | EventOf<'finish_refused' | 'compacted'>

/** A question, with all that was done for it. */
export interface Exchange {
  started: EventOf<'started'>
  plan: EventOf<'planned'>['items']
  entries: Entry[]
  /** Only those that no earlier exchange had. */
  warnings: string[]
  /** Null when the provider left some uncounted. */
  tokens: number | null
  /** For approvals. */
  waitedMs: number
  ending?: EventOf<'ended'>
}

/** What these do shows as the plan and the answer, unless they fail. */
const UNSHOWN = ['plan', 'finish']

export function withoutPlan(text: string): string {
  return text.replace(/<plan>[\s\S]*?(<\/plan>|$)|<(p(l(an?)?)?)?$/gi, '').trim()
}

export function stepsOf({ entries }: Exchange): Step[] {
  return entries.filter((entry) => entry.type === 'step')
}

export function exchangesOf(events: ChatEvent[]): Exchange[] {
  const exchanges: Exchange[] = []
  const steps = new Map<string, Step>()
  const warned = new Set<string>()
  let askedAt = 0
  for (const event of events) {
    if (event.type === 'started')
      exchanges.push({ started: event, plan: [], entries: [], warnings: [], tokens: 0, waitedMs: 0 })
    const exchange = exchanges.at(-1)
    if (!exchange) continue
    const step = 'callId' in event ? steps.get(event.callId) : undefined

    if (event.type === 'replied') {
      const { seq, usage, warning } = event
      const text = withoutPlan(event.text)
      if (text) exchange.entries.push({ type: 'said', seq, text })
      for (const { id: callId, ...call } of event.calls) {
        const added: Step = { type: 'step', callId, ...call }
        steps.set(callId, added)
        if (!UNSHOWN.includes(call.tool)) exchange.entries.push(added)
      }
      if (warning && !warned.has(warning)) exchange.warnings.push(warning)
      if (warning) warned.add(warning)
      exchange.tokens = usage && exchange.tokens !== null ? exchange.tokens + usage.input + usage.output : null
    } else if (event.type === 'tool_done' && step) {
      step.done = event
      if (!event.ok && UNSHOWN.includes(step.tool)) exchange.entries.push(step)
    } else if (event.type === 'approval_asked' && step) {
      step.approval = { action: event.action }
      askedAt = event.at
    } else if (event.type === 'approval_given' && step?.approval) {
      step.approval.approved = event.approved
      exchange.waitedMs += event.at - askedAt
    } else if (event.type === 'planned') exchange.plan = event.items
    else if (event.type === 'finish_refused' || event.type === 'compacted') exchange.entries.push(event)
    else if (event.type === 'ended') exchange.ending = event
  }
  return exchanges
}
