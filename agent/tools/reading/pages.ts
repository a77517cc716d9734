import type { Part } from './parts.ts'
import { sizeOf } from './passages.ts'

/** The room for each text, in characters: from these, the most that costs no further page. */
const AMPLE = [4000, 3000, 2200, 1500] as const
/** These only for a turn that would otherwise have more than `FEW_PAGES`. */
const TIGHT = [1000, 700, 450, 300] as const
const FEW_PAGES = 5

/** Each page is at most `size` characters of JSON. */
export function paginate(partsWith: (room: number) => Part[], size: number): Record<string, unknown>[] {
  let pages = pack(partsWith(AMPLE[0]), size)
  for (const room of [...AMPLE.slice(1), ...TIGHT]) {
    if (pages.length <= (room > TIGHT[0] ? 1 : FEW_PAGES)) break
    const tighter = pack(partsWith(room), size)
    if (tighter.length < pages.length) pages = tighter
  }
  return pages
}

function pack(parts: Part[], size: number): Record<string, unknown>[] {
  const pages: Record<string, unknown>[] = []
  let page: Record<string, unknown> = {}
  for (const part of parts) {
    const fuller = adding(page, part)
    const overflows = sizeOf(fuller) > size && Object.keys(page).length > 0
    if (overflows) pages.push(page)
    page = overflows ? adding({}, part) : fuller
  }
  return [...pages, page]
}

function adding(page: Record<string, unknown>, { key, value, listed }: Part): Record<string, unknown> {
  return { ...page, [key]: listed ? [...((page[key] as unknown[] | undefined) ?? []), value] : value }
}
