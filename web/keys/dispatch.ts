import type { Command } from './commands.ts'
import { bindingsOf, strokeOf } from './strokes.ts'

const SEQUENCE_MS = 1500
const FIELDS = 'textarea, select, input:not([type=checkbox], [type=radio], [type=button], [type=submit])'
const PRESSABLE = 'a[href], button, summary, input'

/** Gives a `keydown` listener that runs at most one command for each press. */
export function createDispatcher(commands: () => Command[]): (event: KeyboardEvent) => void {
  let begun: { stroke: string; at: number } | null = null

  const find = (matches: (binding: string[]) => boolean): Command | undefined =>
    commands().find(({ keys }) => bindingsOf(keys).some(matches))

  return (event) => {
    const stroke = strokeOf(event)
    if (stroke === null) return
    const isChord = stroke.startsWith('mod+')
    const first = begun && !isChord && event.timeStamp - begun.at < SEQUENCE_MS ? begun.stroke : null
    begun = null
    if (event.defaultPrevented || (!isChord && isSpokenFor(stroke, event.target))) return

    const typed = first === null ? stroke : `${first}>${stroke}`
    const command = find((binding) => binding.join('>') === typed)
    if (command) {
      event.preventDefault()
      command.run()
    } else if (find((binding) => binding.length > 1 && binding[0] === stroke)) {
      begun = { stroke, at: event.timeStamp }
    }
  }
}

function isSpokenFor(stroke: string, target: EventTarget | null): boolean {
  if (document.querySelector('dialog:modal')) return true
  if (stroke === 'escape' && document.querySelector(':popover-open')) return true
  if (!(target instanceof HTMLElement)) return false
  if (target.isContentEditable || target.matches(FIELDS)) return true
  return (stroke === 'enter' || stroke === 'space') && target.matches(PRESSABLE)
}
