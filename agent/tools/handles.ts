import { type ToolContext, ToolError } from '../harness/tool.ts'

export async function textOfHandle(handle: string, { readFile }: ToolContext): Promise<string> {
  const text = await readFile(handle.trim())
  if (text === null)
    throw new ToolError(
      `there is no result with the handle ${handle}`,
      'Only a result that came as a preview has a handle. If it had this one, make that call again.',
    )
  return text
}

export function looksLikeJson(text: string): boolean {
  return /^[[{]/.test(text) && /[\]}]/.test(text.slice(-1))
}
