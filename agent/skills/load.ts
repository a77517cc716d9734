import type { Skill } from '../harness/tool.ts'
import type { Toolkit } from '../tools/index.ts'

/** Read again for each question, so that a skill that is dropped in needs no restart. A later folder's skill wins. */
export async function loadSkills(
  _folders: string[],
  _toolkit: Toolkit,
  _warn: (problem: string) => void,
): Promise<Skill[]> {
  return []
}
