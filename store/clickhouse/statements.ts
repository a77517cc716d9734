import type { Parameters } from '../statement.ts'
import type { Address } from './address.ts'
import { TABLES, type Table, type TableName } from './tables.ts'

/**
 * Values are written into the text, since ClickHouse takes parameters in the URL, where a list of ids has no room.
 * Within quotes it knows no special character but these two.
 */
export function literal(value: Parameters[string] | number[]): string {
  if (Array.isArray(value)) return `[${value.map(literal).join()}]`
  if (typeof value === 'string') return `'${value.toWellFormed().replace(/['\\]/g, '\\$&').replaceAll('\0', '\\0')}'`
  // In brackets, since a minus after a minus would begin a comment.
  if (typeof value === 'number')
    return value < 0 ? `(${value})`.replace('Infinity', 'inf') : String(value).replace('Infinity', 'inf')
  return String(value)
}

export function internalDatabase({ database }: Address): string {
  return `${database}_internal`
}

export function onCluster({ cluster }: Address): string {
  return cluster ? `ON CLUSTER ${literal(cluster)}` : ''
}

/** The table that holds the rows. In a cluster, the one of the plain name only spreads them. */
export function localTable(address: Address, name: string): string {
  return `${internalDatabase(address)}.${name}${address.cluster ? '_local' : ''}`
}

/**
 * Completes a statement of ours, in one pass so that no value is taken for more than a value.
 * - `$name` is a parameter.
 * - `internal.turns` is a table's current rows, without those of a hidden project.
 * - `stored.turns` is the table itself, with the editions that have not been merged away.
 * - `local.turns` is where ALTER and DELETE go.
 */
export function complete(sql: string, parameters: Parameters, address: Address, hidden?: string): string {
  return sql.replace(/\$(\w+)|\b(internal|stored|local)\.(\w+)/g, (_, parameter?: string, form?: string, name = '') => {
    if (parameter) {
      const value = parameters[parameter]
      if (value === undefined) throw new Error(`No value for $${parameter} in: ${sql}`)
      return literal(value)
    }
    if (form === 'local') return `${localTable(address, name)} ${onCluster(address)}`
    const stored = `${internalDatabase(address)}.${name}`
    if (form === 'stored') return stored
    const { columns, extras }: Table = TABLES[name as TableName]
    const computed = extras?.some((extra) => extra.startsWith('start_at ')) ? ', start_at' : ''
    const shown = hidden !== undefined && 'project' in columns ? ` WHERE project != ${literal(hidden)}` : ''
    return `(SELECT *${computed} FROM ${stored} FINAL${shown})`
  })
}
