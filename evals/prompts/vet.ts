import { Refusal } from '../../agent/refusal.ts'
import { MAX_SKILL_BYTES } from '../../agent/skills/load.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import { nameSchema } from '../case.ts'
import { MAX_PROMPT_LENGTH } from '../replay/target.ts'
import { isOwnName, type OwnPrompt } from './own.ts'
import { placeholdersIn } from './versions.ts'

export const LIMITS = { prompts: 200, versions: 500, switches: 200 } as const

/** Of a new prompt. */
export function vetName(name: string): void {
  const problem = nameSchema.safeParse(name).error?.issues[0]?.message
  if (problem) throw new Refusal('invalid', `${JSON.stringify(excerpt(name))} cannot be a prompt's name`, `${problem}.`)
  if (isOwnName(name))
    throw new Refusal('invalid', `${name} is kept for a skill, and there is no such skill`, 'Choose another name.')
}

export function vetText(text: string, own: OwnPrompt | undefined): void {
  if (!text) throw new Refusal('invalid', 'the text is empty', 'Give the whole text of the prompt.')
  if (text.includes('\0')) throw new Refusal('invalid', 'that is not text', 'Give plain text, in UTF-8.')
  const most = own?.kind === 'skill' ? MAX_SKILL_BYTES : MAX_PROMPT_LENGTH
  if (text.length > most)
    throw new Refusal('invalid', `the text is over ${formatCount(most, 'character')}`, 'Shorten it.')
  // Nothing fills in a skill, so braces in one are only text.
  const lost = own?.kind === 'agent' ? lostFrom(own.text, text) : ''
  if (lost)
    throw new Refusal(
      'invalid',
      `the text lacks ${lost}, which Tracehound fills in for ${own?.name}`,
      `Write ${lost} where that belongs. Version 0 shows how.`,
    )
}

/** The placeholders that a new text has lost, in words. Empty if none. */
export function lostFrom(before: string, after: string): string {
  return placeholdersIn(before)
    .filter((placeholder) => !after.includes(placeholder))
    .join(' and ')
}
