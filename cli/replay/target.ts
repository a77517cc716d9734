import { isUtf8 } from 'node:buffer'
import { readFile, stat } from 'node:fs/promises'
import { ASSISTANT_PROMPT_NAME, promptNameOfSkill } from '../../agent/wording.ts'
import { MAX_PROMPT_LENGTH, type PromptText, type Target, targetSchema } from '../../evals/replay/target.ts'
import { formatCount } from '../../store/format.ts'
import { UsageError } from '../errors.ts'

/** What `withTarget` declares. */
export interface TargetFlags {
  model?: string | undefined
  url?: string | undefined
  command?: string | undefined
  assistant?: boolean | undefined
  plan?: 'tool' | 'inline' | undefined
  maxSteps?: number | undefined
  promptFile?: string | undefined
  skill?: string | undefined
}

const FLAGS: Record<string, string> = { model: '--model', url: '--url', maxSteps: '--max-steps' }

export function targetOf({ model, url, command, assistant, plan, maxSteps }: TargetFlags): Target {
  if (command?.trim() === '') throw new UsageError('--command is empty. Give the line that runs your agent.')
  if (command !== undefined) return { type: 'command', command }
  const settings = plan || maxSteps ? { plan, maxSteps } : undefined
  const ofModel = assistant ? { type: 'assistant', model, settings } : { type: 'model', model }
  const parsed = targetSchema.safeParse(url === undefined ? ofModel : { type: 'http', url })
  if (parsed.success) return parsed.data
  throw new UsageError(
    parsed.error.issues.map(({ path, message }) => `${FLAGS[String(path.at(-1))]}: ${message}`).join('\n'),
  )
}

export async function promptFileOf({ promptFile: path, skill }: TargetFlags): Promise<PromptText | undefined> {
  if (path === undefined) {
    if (skill === undefined) return undefined
    throw new UsageError("--skill needs --prompt-file, with the skill's new text.")
  }
  const unreadable = ({ code }: NodeJS.ErrnoException): never => {
    throw new UsageError(`Cannot read ${path} (${code}). Check --prompt-file.`)
  }
  const tooLong = new UsageError(`${path} is over ${formatCount(MAX_PROMPT_LENGTH, 'character')}. Shorten it.`)
  if ((await stat(path).catch(unreadable)).size > 4 * MAX_PROMPT_LENGTH) throw tooLong
  const bytes = await readFile(path).catch(unreadable)
  // Windows PowerShell's `>` writes UTF-16.
  const encoding = { '255,254': 'utf-16le', '254,255': 'utf-16be' }[bytes.subarray(0, 2).join()]
  if (!encoding && (!isUtf8(bytes) || bytes.includes(0))) throw new UsageError(`${path} is not text. Save it as UTF-8.`)
  const whole = new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, '\n')
  // A skill's file begins with its description and tools, which are not part of its text.
  const text = (skill === undefined ? whole : whole.replace(/^---\n[\s\S]*?\n---\n/, '')).trim()
  if (!text) throw new UsageError(`${path} is empty. Write the prompt in it.`)
  if (text.length > MAX_PROMPT_LENGTH) throw tooLong
  return { name: skill === undefined ? ASSISTANT_PROMPT_NAME : promptNameOfSkill(skill), text }
}
