/** The text of one of our own prompts or skills: the version that a person switched to, or else `builtIn`. */
export type Wording = (name: string, builtIn: string) => string

export const ASSISTANT_PROMPT_NAME = 'assistant'

export function promptNameOfSkill(skill: string): string {
  return `skill-${skill}`
}
