import { z } from 'zod'
import { PHRASES } from '../../store/dialects.ts'
import type { History } from '../../store/history.ts'
import type { Reads } from '../../store/reads.ts'
import type { SqlDoor } from '../../store/sql.ts'
import { type ToolContext, ToolError } from '../harness/tool.ts'
import { OWN_PROJECT } from '../own-project.ts'

export const projectInput: z.ZodOptional<z.ZodString> = z.string().optional().describe(`* for all but ${OWN_PROJECT}`)

/**
 * The project that was asked for, else the one that the person is looking at. Undefined stands for all but our own,
 * whose traces of the assistant would skew every figure about the user's agents.
 */
export async function chooseProject(
  reads: Reads,
  given: string | undefined,
  context: Pick<ToolContext, 'project'>,
): Promise<string | undefined> {
  const wanted = given || context.project
  if (!wanted || wanted === '*') return undefined
  const names = (await reads.projects()).map(({ project }) => project)
  const fold = (name: string): string => name.trim().normalize().toLowerCase()
  const project = names.find((name) => name === wanted) ?? names.find((name) => fold(name) === fold(wanted))
  if (project === undefined)
    throw new ToolError(
      `there is no project ${wanted}`,
      names.length > 0
        ? `The projects are ${JSON.stringify(names.slice(0, 50))}, or * for all.`
        : 'No traces have arrived yet.',
    )
  return project
}

export function inProject({ dialect }: SqlDoor, project: string | undefined): string {
  const { text } = PHRASES[dialect]
  return project === undefined ? `project <> ${text(OWN_PROJECT)}` : `project = ${text(project)}`
}

/** How a result says what it covers. */
export function scopeOf(project: string | undefined): object {
  return project === undefined ? { project: '*', left_out: OWN_PROJECT } : { project }
}

/** The names that a choice stands for, to ask a store that knows only one project or all. */
export async function projectsIn(reads: Reads, project: string | undefined): Promise<string[]> {
  if (project !== undefined) return [project]
  return (await reads.projects()).map((one) => one.project).filter((name) => name !== OWN_PROJECT)
}

export async function latestTurns(history: History, limit: number, project: string | undefined): Promise<string[]> {
  if (project !== undefined) return history.latestTurns(limit, project)
  const own = new Set(await history.latestTurns(2 ** 30, OWN_PROJECT))
  return (await history.latestTurns(limit + own.size)).filter((id) => !own.has(id)).slice(0, limit)
}

/** A model's condition as part of a query of ours. The door checks the whole, as it would any other SQL. */
export function condition(text: string): string {
  return `(${text
    .replace(/^\s*where\b/i, '')
    .trim()
    .replace(/;$/, '')}\n)`
}
