import type { SavedReplay } from '../../api/types.ts'

export function describeTarget(target: SavedReplay['target']): string {
  if (target.type === 'command') return 'a command'
  if (target.type === 'http') return target.url
  if (target.type === 'model') return target.model ?? 'a model'
  const settings = Object.entries(target.settings ?? {}).map((setting) => setting.join(' '))
  return ['the assistant', target.model, ...settings].filter(Boolean).join(', ')
}

export function describePrompt({ prompt, target }: SavedReplay): string {
  if (!prompt) return target.type === 'model' ? 'as recorded' : 'its own'
  if (prompt.version !== null) return `${prompt.name}, version ${prompt.version}`
  return prompt.name ? `${prompt.name}, edited` : 'edited'
}
