import { ASSISTANT_PROMPT_NAME, promptNameOfSkill } from '../../agent/wording.ts'
import { type PromptText, type Target, targetSchema } from '../../evals/replay/target.ts'
import { UsageError } from '../errors.ts'
import { readPromptFile } from '../prompt-file.ts'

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
  const text = await readPromptFile(path, skill !== undefined, '--prompt-file')
  return { name: skill === undefined ? ASSISTANT_PROMPT_NAME : promptNameOfSkill(skill), text }
}
