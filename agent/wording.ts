/** The text of one of our own prompts or skills: the version that a person switched to, or else `builtIn`. */
export type Wording = (name: string, builtIn: string) => string

export const ASSISTANT_PROMPT_NAME = 'assistant'

/** Puts each value in the place of its `{{name}}`. */
export function fillIn(text: string, values: Record<string, string>): string {
  return text.replace(/\{\{(\w+)\}\}/g, (whole, name: string) => (Object.hasOwn(values, name) && values[name]) || whole)
}

export function promptNameOfSkill(skill: string): string {
  return `skill-${skill}`
}
