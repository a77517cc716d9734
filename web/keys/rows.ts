import { type RefObject, useLayoutEffect, useState } from 'react'
import { useCommand } from './commands.ts'

const LINKS = '.table .row-link'

/** Binds j and k while the table has rows that link somewhere. Enter is the focused link's own. */
export function useRowKeys(table: RefObject<HTMLElement | null>): void {
  const [enabled, setEnabled] = useState(false)
  useLayoutEffect(() => setEnabled(Boolean(table.current?.querySelector(LINKS))))
  useCommand({ label: 'Next row', keys: 'j', general: true, enabled, run: () => moveFocus(1) })
  useCommand({ label: 'Previous row', keys: 'k', general: true, enabled, run: () => moveFocus(-1) })
}

/** Within the table that has the focus, or else the page's first. It begins at the first row in view. */
function moveFocus(step: 1 | -1): void {
  const focusedRow = document.activeElement?.closest('tr:has(.row-link)')
  const table = (focusedRow ?? document.querySelector(LINKS))?.closest('table')
  const rows = [...(table?.querySelectorAll('tr:has(.row-link)') ?? [])]
  const next = focusedRow
    ? rows[rows.indexOf(focusedRow) + step]
    : (rows.find((row) => row.getBoundingClientRect().top >= 0) ?? rows.at(-1))
  next?.querySelector<HTMLElement>('.row-link')?.focus({ preventScroll: true })
  next?.scrollIntoView({ block: 'nearest' })
}
