import { z } from 'zod'
import { Refusal } from '../../agent/refusal.ts'
import { excerpt } from '../../store/format.ts'
import { tidy } from './versions.ts'

/** How a model changes a prompt. It may be too long to write out, and a copy would drift where nothing was meant to. */
export const editsSchema = z
  .array(
    z.object({
      old: z.string().describe('Copied exactly, and long enough to occur once. Empty to add a paragraph at the end'),
      new: z.string(),
    }),
  )
  .min(1)
  .max(30)

export function applyEdits(text: string, edits: z.output<typeof editsSchema>): string {
  const edited = edits.reduce((before, edit) => {
    if (!edit.old) return `${before}\n\n${edit.new.trim()}`
    const pieces = before.split(edit.old)
    if (pieces.length === 2) return pieces.join(edit.new)
    const quoted = JSON.stringify(excerpt(edit.old))
    throw pieces.length === 1
      ? new Refusal('invalid', `the prompt does not have ${quoted}`, 'Copy it exactly, with its line ends.')
      : new Refusal('invalid', `the prompt has ${quoted} more than once`, 'Give more of the text around it.')
  }, text)
  return tidy(edited)
}
