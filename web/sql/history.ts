import { useEffect, useEffectEvent } from 'react'
import { useStored } from '../ui/stored.ts'

interface Draft {
  /** The query that was in the address while this was typed. */
  over: string | undefined
  text: string
}

const isDraft = ({ text }: Draft): boolean => typeof text === 'string'
const areTexts = (all: string[]): boolean => all.every((one) => typeof one === 'string')

/** The editor's text. An address with another query shows that one, and keeps the draft until the next edit. */
export function useQueryDraft(sql: string | undefined): [string, (text: string) => void] {
  const [draft, store] = useStored('sql-draft', isDraft)
  // A draft that has been run belongs to its own address, so that Back shows the query before it.
  const settle = useEffectEvent((text: string) => draft?.text === text && store({ over: text, text }))
  useEffect(() => {
    if (sql !== undefined) settle(sql)
  }, [sql])
  const text = draft && (sql === undefined || draft.over === sql) ? draft.text : (sql ?? '')
  return [text, (next) => store({ over: sql, text: next })]
}

const MAX_RECENT = 20

/** Queries that gave a result, the latest first. */
export function useRecent(succeeded: string | undefined): { queries: string[]; clear(): void } {
  const [stored, store] = useStored('sql-recent', areTexts)
  const queries = stored ?? []
  const add = useEffectEvent((sql: string) => store([...new Set([sql, ...queries])].slice(0, MAX_RECENT)))
  useEffect(() => {
    if (succeeded !== undefined) add(succeeded)
  }, [succeeded])
  return { queries, clear: () => store(null) }
}
