import { z } from 'zod'
import type { Reads } from '../../store/reads.ts'
import { type ToolContext, ToolError } from '../harness/tool.ts'
import { literal } from './query.ts'

export const projectInput: z.ZodOptional<z.ZodString> = z.string().optional().describe('* for all')

/** The project that was asked for, else the one that the person is looking at. Undefined stands for all. */
export async function chooseProject(
  reads: Reads,
  given: string | undefined,
  context: ToolContext,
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

export function inProject(project: string | undefined): string {
  return project === undefined ? 'true' : `project = ${literal(project)}`
}

/** A model's condition as part of a query of ours. The door checks the whole, as it would any other SQL. */
export function condition(text: string): string {
  return `(${text
    .replace(/^\s*where\b/i, '')
    .trim()
    .replace(/;$/, '')}\n)`
}
