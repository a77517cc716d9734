import { excerpt } from '../ui/format.ts'
import type { Step } from './exchanges.ts'

const NAMES = new Map([
  ['run_sql', 'Query'],
  ['jq', 'jq'],
  ['grep', 'grep'],
])

/** Skills bring tools of their own, so most names are made from the tool's. */
export function nameOf({ tool }: Step): string {
  return NAMES.get(tool) ?? excerpt(tool.replaceAll('_', ' '), 40).replace(/^./, (first) => first.toUpperCase())
}

/** A model's JSON may be broken, and a result may be plain text. */
export function objectIn(text: string): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(text)
    return typeof value === 'object' && value !== null && !Array.isArray(value) ? value : undefined
  } catch {
    return undefined
  }
}

/** One line for what the tool was given. */
export function gistOf(step: Step): string {
  const given = objectIn(step.arguments)
  if (!given) return excerpt(step.arguments, 200)
  const { done: _, ...rest } = given
  const values = Object.values(rest).filter((value) => typeof value !== 'object')
  return excerpt(String(given.title ?? given.sql ?? values.join(' · ')), 200)
}
