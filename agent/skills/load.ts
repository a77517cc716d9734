import { readdir, readFile, stat } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import type { Skill } from '../harness/tool.ts'
import type { Toolkit } from '../tools/index.ts'
import { inDialect, parseSkill } from './file.ts'

/** A skill that is loaded stays in the history, whose budget it shares. */
export const MAX_SKILL_BYTES = 20_000

/** What the last reading found wrong, so that a server says each thing once. */
const reported = new WeakMap<Toolkit, Set<string>>()

/** Read again for each question, so that a skill that is dropped in needs no restart. A later folder's skill wins. */
export async function loadSkills(
  folders: string[],
  toolkit: Toolkit,
  warn: (problem: string) => void,
): Promise<Skill[]> {
  const skills = new Map<string, Skill>()
  const problems = new Set<string>()
  for (const folder of folders) {
    const paths = new Map<string, string>()
    for (const path of await skillFilesIn(folder, problems)) {
      try {
        const skill = await readSkill(path, toolkit, problems)
        if (paths.has(skill.name)) throw new Error(`${paths.get(skill.name)} has the name ${skill.name} too`)
        paths.set(skill.name, path)
        skills.set(skill.name, skill)
      } catch (error) {
        problems.add(`The skill ${path} is skipped: ${(error as Error).message}.`)
      }
    }
  }
  for (const problem of problems) if (!reported.get(toolkit)?.has(problem)) warn(problem)
  reported.set(toolkit, problems)
  return [...skills.values()]
}

async function skillFilesIn(folder: string, problems: Set<string>): Promise<string[]> {
  const list = (path: string, harmless: string[]): Promise<string[]> =>
    readdir(path).catch((error: NodeJS.ErrnoException) => {
      if (!harmless.includes(error.code ?? '')) problems.add(`Cannot read skills from ${path}: ${error.message}.`)
      return []
    })
  const paths: string[] = []
  for (const name of (await list(folder, ['ENOENT'])).filter((entry) => !entry.startsWith('.')).sort()) {
    const path = join(folder, name)
    const inside = await list(path, ['ENOTDIR'])
    const file = inside.sort().find((entry) => entry.toLowerCase() === 'skill.md')
    if (file) paths.push(join(path, file))
    else if ([name, ...inside].some((entry) => /^(?!readme).*\.md(\.txt)?$/i.test(entry)))
      problems.add(`${path} is skipped: a skill is kept as ${join(folder, 'NAME', 'SKILL.md')}.`)
  }
  return paths
}

async function readSkill(path: string, { always, onDemand, dialect }: Toolkit, problems: Set<string>): Promise<Skill> {
  const stats = await stat(path)
  if (!stats.isFile()) throw new Error('it is not a file')
  if (stats.size > MAX_SKILL_BYTES)
    throw new Error(`it is over ${MAX_SKILL_BYTES / 1000} kB. Shorten it, or split it in two`)
  const { toolNames, ...skill } = parseSkill(await readFile(path), basename(dirname(path)))

  const known = [...always, ...onDemand].map(({ name }) => name)
  const unknown = toolNames.filter((name) => !known.includes(name))
  if (unknown.length > 0)
    problems.add(`The skill ${path} is loaded without ${unknown.join(', ')}. The tools are ${known.join(', ')}.`)
  return {
    ...skill,
    instructions: inDialect(skill.instructions, dialect),
    tools: onDemand.filter(({ name }) => toolNames.includes(name)),
  }
}
