import { useLocation, useSearch } from '@tanstack/react-router'
import { useMemo } from 'react'
import { numberOf, oneOf, type RawSearch, type Search, stringifySearch, textOf } from '../search.ts'
import { CHART_KINDS, type ChartPlan } from './result/chart-plan.ts'

export interface SqlSearch extends Search {
  sql?: string | undefined
  view?: 'chart' | undefined
  /** The chart's columns, by their places. `y` has commas between them. */
  x?: number | undefined
  y?: string | undefined
  split?: number | undefined
  kind?: ChartPlan['kind'] | undefined
}

export function readSqlSearch(raw: RawSearch): SqlSearch {
  return {
    sql: textOf(raw.sql),
    view: oneOf(['chart'], raw.view),
    x: numberOf(raw.x),
    y: textOf(raw.y),
    split: numberOf(raw.split),
    kind: oneOf(CHART_KINDS, raw.kind),
  }
}

/** Node refuses headers past 16 kB, and common proxies a request line past 8 kB. */
const MAX_QUERY_STRING = 6000
const IN_HASH = 'sql64='

/** A long query goes after the `#`, which is never sent. It is in base64, since the router undoes some escapes there. */
export function addressOf(sql: string, search: SqlSearch): { search: SqlSearch; hash: string } {
  if (stringifySearch({ sql }).length <= MAX_QUERY_STRING) return { search: { ...search, sql }, hash: '' }
  const bytes = Array.from(new TextEncoder().encode(sql), (byte) => String.fromCharCode(byte))
  return { search: { ...search, sql: undefined }, hash: IN_HASH + btoa(bytes.join('')) }
}

/** The query in the page's address. */
export function useAddressedSql(): { sql: string | undefined; isDamaged: boolean } {
  const { sql } = useSearch({ strict: false })
  const { hash } = useLocation()
  return useMemo(() => {
    if (sql !== undefined || !hash.startsWith(IN_HASH)) return { sql, isDamaged: false }
    try {
      const bytes = Uint8Array.from(atob(hash.slice(IN_HASH.length)), (byte) => byte.charCodeAt(0))
      return { sql: textOf(new TextDecoder('utf-8', { fatal: true }).decode(bytes)), isDamaged: false }
    } catch {
      return { sql: undefined, isDamaged: true }
    }
  }, [sql, hash])
}
