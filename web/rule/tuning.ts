import type { RuleInfo, RuleTuning } from '../../api/types.ts'
import type { Scope } from '../data/rules.ts'

const SCOPES = ['project', 'agent', 'tool'] as const

/**
 * The fields that were touched, as they were typed: a scope, and settings for it. A blank setting goes back to what
 * the scope inherits. `editing` is the key of a saved tuning that moves along when the scope changes.
 */
export type Draft = Record<string, string | undefined>

export function describeScope(scope: Scope): string {
  return SCOPES.flatMap((key) => (scope[key] ? `${key} ${scope[key]}` : [])).join(', ') || 'everything'
}

export function describeSettings({ options: { enabled, ...rest } }: RuleTuning): string {
  const state = enabled === undefined ? [] : [enabled ? 'Switched on' : 'Switched off']
  const values = Object.entries(rest).map(([name, value]) => `${name} ${value}`)
  return [...state, ...values].join(', ') || 'Changes nothing'
}

export function keyOf(scope: Scope): string {
  return JSON.stringify(SCOPES.map((key) => scope[key] ?? ''))
}

export function scopeOf(draft: Draft): Scope {
  return Object.fromEntries(SCOPES.map((key) => [key, draft[key]?.trim() || undefined]))
}

export function draftToEdit(tuning: RuleTuning): Draft {
  return { ...Object.fromEntries(SCOPES.map((key) => [key, tuning[key] ?? ''])), editing: keyOf(tuning) }
}

export function draftToRemove(tuning: RuleTuning): Draft {
  return { ...draftToEdit(tuning), ...Object.fromEntries(Object.keys(tuning.options).map((name) => [name, ''])) }
}

export interface Outcome {
  /** The scope's own settings. */
  options: RuleTuning['options']
  /** All of the rule's tunings, as they would be saved. */
  tunings: RuleTuning[]
  changed: boolean
}

export function applyDraft({ tunings: saved, options: thresholds }: RuleInfo, draft: Draft): Outcome {
  const scope = scopeOf(draft)
  const inScope = saved.filter((tuning) => keyOf(tuning) === keyOf(scope))
  const replaced = [...inScope, ...saved.filter((tuning) => keyOf(tuning) === draft.editing)]
  const options: RuleTuning['options'] = Object.assign({}, ...replaced.map((tuning) => tuning.options))
  const set = (name: string, read: (text: string) => unknown): void => {
    const text = draft[name]
    if (text) options[name] = read(text)
    else if (text === '') delete options[name]
  }
  set('enabled', (text) => text === 'true')
  set('severity', String)
  for (const { name } of thresholds) set(name, Number)

  // It keeps its place, because the later of two equally narrow tunings wins.
  const place = replaced[0] ? saved.findIndex((tuning) => replaced.includes(tuning)) : saved.length
  const own = Object.keys(options).length > 0 ? [{ ...scope, options }] : []
  const tunings = saved.filter((tuning) => !replaced.includes(tuning)).toSpliced(place, 0, ...own)
  const textOf = (all: RuleTuning[]): string => JSON.stringify(all.map((tuning) => [keyOf(tuning), tuning.options]))
  return { options, tunings, changed: textOf(tunings) !== textOf(saved) }
}

/** The server names an option by its path in the request, which the page does not show. */
export function withoutPaths({ message }: Error): string {
  return message.replace(/tunings\.\d+\.(options\.)?/g, '')
}
