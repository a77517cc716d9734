// Putting SQL together, for either database.

export type Parameters = Record<string, string | number | boolean | null | string[]>

/** Gives the placeholder that stands for a value. */
export type Bind = (value: Parameters[string]) => string

/** For SQL that is put together from optional parts, each of which brings its own parameters. */
export function built(build: (bind: Bind) => string): [sql: string, parameters: Parameters] {
  const values: Parameters[string][] = []
  const sql = build((value) => `$p${values.push(value)}`)
  return [sql, Object.fromEntries(values.map((value, index) => [`p${index + 1}`, value]))]
}

type Condition = string | false | undefined

export function allOf(conditions: Condition[]): string {
  return `(${conditions.filter(Boolean).join(' AND ') || 'true'})`
}

export function anyOf(conditions: Condition[]): string {
  return `(${conditions.filter(Boolean).join(' OR ') || 'false'})`
}

export function camelCase(name: string): string {
  return name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase())
}
