import { memoise } from '../store/memo.ts'

// Telemetry does not say what a tool does, so rules go by the everyday words in its name.

/** `getOrderStatus` and `mcp__shop__get-order` as lower-case words. */
export const wordsOf: (name: string) => readonly string[] = memoise((name) => {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^\p{L}\d]+/u)
    .filter(Boolean)
})

const words = (list: string): Set<string> => new Set(list.split(' '))
const READING = words(
  'get read list ls search find grep glob view show describe fetch lookup look retrieve browse check inspect',
)
const WRITING = words(
  'set write edit replace create add update delete remove send post put save insert apply run exec execute',
)
const WAITING = words('wait sleep poll scroll pause')

export const onlyReads: (tool: string) => boolean = memoise((tool) => {
  const name = wordsOf(tool)
  return name.some((word) => READING.has(word)) && !name.some((word) => WRITING.has(word))
})

export const waits: (tool: string) => boolean = memoise((tool) => {
  const name = wordsOf(tool)
  return name.some((word) => WAITING.has(word)) && !READING.has(name[0] ?? '')
})

const KEEPS_A_LIST =
  /\b(todos?|to dos?|todo(write|read|list)|checklist|scratchpad|task list|(update|write|set|edit) plan|plan (update|write)|task (update|create)|(update|complete|mark) task)\b/

export const keepsList: (tool: string) => boolean = memoise((tool) => {
  return KEEPS_A_LIST.test(wordsOf(tool).join(' '))
})

/** It records how the work is going, and does none of it. */
export const onlyTakesNotes: (tool: string) => boolean = memoise((tool) => {
  return keepsList(tool) || /^(log|(log|report|update) (progress|message|step))$/.test(wordsOf(tool).join(' '))
})

const ASKS_A_PERSON =
  /\b(human|hitl|elicit\w*|approval|ask (the |for )?(user|customer|person|follow ?up|clarif\w+|question|permission|confirm\w*)|(user|customer) (input|confirm\w*|reply|response|prompt)|(wait\w*|await|blocked) (for |on )?(user|customer|person|confirm\w*|permission)|(confirm|check|clarify) with (the )?(user|customer)|(request|prompt) (user|confirm\w*|permission))\b/

/** Takes the name of a tool or of any span. */
export const waitsForPerson: (name: string) => boolean = memoise((name) => {
  const spoken = wordsOf(name).join(' ')
  return ASKS_A_PERSON.test(spoken) && !/\b(list|search|fetch|lookup|validate|parse|sanitize|status)\b/.test(spoken)
})
