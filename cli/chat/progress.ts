import { FINISH } from '../../agent/harness/gate.ts'
import { withoutInlinePlan } from '../../agent/harness/plan.ts'
import type { ChatEvent } from '../../api/types.ts'
import { excerpt, formatDuration } from '../../store/format.ts'
import { paint, printable } from '../terminal.ts'
import { withInertLinks } from './links.ts'
import { viewLines } from './views.ts'

const BOXES = { open: '[ ]', done: '[x]', blocked: '[!]' }
const MAX_LINE = 400
/** What these do shows as the plan and the answer. */
const UNSHOWN = ['plan', FINISH]

/** Progress goes to standard error, which leaves standard output to the answer. */
export function say(text: string, style: Parameters<typeof paint>[0] = 'reset'): void {
  process.stderr.write(`${paint(style, printable(text), process.stderr)}\n`)
}

/** Tells of the events of one answer, as they come. */
export function createProgress(): (event: ChatEvent) => void {
  const argumentsOf = new Map<string, string>()
  const declined = new Set<string>()
  const planned = new Set<string>()

  return (event) => {
    if (event.type === 'replied') {
      for (const call of event.calls) argumentsOf.set(call.id, call.arguments)
      if (event.warning) say(event.warning, 'yellow')
      const said = excerpt(withInertLinks(withoutInlinePlan(event.text)), MAX_LINE)
      if (said) say(said, 'dim')
    } else if (event.type === 'planned') {
      if (planned.size === 0) say('Plan', 'bold')
      for (const { state, text, reason } of event.items) {
        const line = `  ${BOXES[state]} ${text}${reason ? `: ${reason}` : ''}`
        if (!planned.has(line)) say(line)
        planned.add(line)
      }
    } else if (event.type === 'approval_given' && !event.approved) {
      declined.add(event.callId)
    } else if (event.type === 'tool_done' && !(event.ok && UNSHOWN.includes(event.tool))) {
      const given = excerpt(event.view?.sql ?? argumentsOf.get(event.callId) ?? '', MAX_LINE)
      const outcome = declined.has(event.callId) ? 'not approved' : formatDuration(event.durationMs)
      say(`> ${excerpt(event.tool)} ${given} (${outcome})`, 'cyan')
      if (!event.ok) say(`  Failed: ${excerpt(errorIn(event.text), MAX_LINE)}`, 'red')
      for (const line of event.view ? viewLines(event.view) : []) say(`  ${line}`)
    } else if (event.type === 'finish_refused') {
      say(`The answer was sent back. ${event.reasons.join(' ')}`, 'yellow')
    } else if (event.type === 'compacted') {
      say('Earlier steps were summarised, to make room.', 'dim')
    }
  }
}

function errorIn(text: string): string {
  try {
    return String(JSON.parse(text).error ?? text)
  } catch {
    return text
  }
}
