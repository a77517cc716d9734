import type { RuleInfo, RuleTuning } from '../../api/types.ts'

export const SCOPES = ['project', 'agent', 'tool'] as const

export function describeScope(tuning: RuleTuning): string {
  return SCOPES.flatMap((scope) => (tuning[scope] ? `${scope} ${tuning[scope]}` : [])).join(', ') || 'everything'
}

export function describeSettings({ options: { enabled, ...rest } }: RuleTuning): string {
  const state = enabled === undefined ? [] : [enabled ? 'Switched on' : 'Switched off']
  const values = Object.entries(rest).map(([name, value]) => `${name} ${value}`)
  return [...state, ...values].join(', ') || 'Changes nothing'
}

/** What is left blank is left out, and so stays as the wider setting has it. */
export function readTuning(form: FormData, { options }: RuleInfo): RuleTuning {
  const given = <Value>(names: readonly string[], read: (text: string) => Value): Record<string, Value> =>
    Object.fromEntries(
      names.flatMap((name) => {
        const text = String(form.get(name) ?? '').trim()
        return text ? [[name, read(text)]] : []
      }),
    )
  return {
    ...given(SCOPES, String),
    options: {
      ...given(['enabled'], (text) => text === 'true'),
      ...given(['severity'], String),
      ...given(
        options.map(({ name }) => name),
        Number,
      ),
    },
  }
}
