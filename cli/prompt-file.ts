import { createReadStream } from 'node:fs'
import { MAX_PROMPT_LENGTH } from '../evals/replay/target.ts'
import { formatCount } from '../store/format.ts'
import { decodeText, isGarbled } from '../store/text-files.ts'
import { UsageError } from './errors.ts'

/** A prompt as any editor saves it. The path `-` is standard input. `givenAs` names the path in an error. */
export async function readPromptFile(path: string, isSkill: boolean, givenAs: string): Promise<string> {
  const name = path === '-' ? 'Standard input' : path
  const tooLong = new UsageError(`${name} is over ${formatCount(MAX_PROMPT_LENGTH, 'character')}. Shorten it.`)
  let bytes = Buffer.alloc(0)
  try {
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      bytes = Buffer.concat([bytes, chunk])
      if (bytes.length > 4 * MAX_PROMPT_LENGTH) throw tooLong
    }
  } catch (error) {
    if (error === tooLong) throw error
    throw new UsageError(`Cannot read ${path} (${(error as NodeJS.ErrnoException).code}). Check ${givenAs}.`)
  }
  const whole = decodeText(bytes)
  if (isGarbled(bytes) || whole.includes('\0')) throw new UsageError(`${name} is not text. Save it as UTF-8.`)
  // A skill's file begins with its description and tools, which are not part of its text.
  const text = (isSkill ? whole.replace(/^---\n[\s\S]*?\n---\n/, '') : whole).trim()
  if (!text) throw new UsageError(`${name} is empty. Write the prompt in it.`)
  if (text.length > MAX_PROMPT_LENGTH) throw tooLong
  return text
}
