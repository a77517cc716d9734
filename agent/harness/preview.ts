import type { Json } from '../../store/json.ts'

/** The hard budget of a tool's result, in characters. */
export const MAX_RESULT = 8000

/** From the most that is kept to the least: items of a list or an object, and characters of a string. */
const CUTS = [
  [100, 2000],
  [50, 500],
  [25, 300],
  [12, 200],
  [6, 120],
  [3, 80],
  [1, 40],
] as const
const MAX_DEPTH = 8
/** A record's keys are its shape, so it keeps more of them than a list keeps items. */
const LEAST_KEYS = 24

/** A result within `budget` characters. One that is larger becomes a preview, and `whole` is to be kept under `handle`. */
export function fitResult(value: Json, budget: number, handle: string): { text: string; whole?: string } {
  const whole = typeof value === 'string' ? value : JSON.stringify(value)
  if (whole.length <= budget) return { text: whole }
  const note = `This is a preview, cut where it says so. To read the whole, give its handle to ${typeof value === 'string' ? 'grep' : 'jq or grep'}.`
  const wrap = (preview: Json): string => JSON.stringify({ handle, characters: whole.length, note, preview })
  return { text: wrap(previewOf(value, budget - wrap(null).length)), whole }
}

/** Cuts inside the JSON, so that it stays valid and keeps its shape. */
export function previewOf(value: Json, budget: number): Json {
  const fits = (cut: Json): boolean => JSON.stringify(cut).length <= budget
  for (const [items, characters] of [[CUTS[0][0], Math.floor(budget * 0.8)], ...CUTS] as const) {
    const cut = shrink(value, items, characters, MAX_DEPTH)
    if (fits(cut)) return cut
  }
  for (let depth = MAX_DEPTH - 1; depth > 0; depth--) {
    const cut = shrink(value, 1, 40, depth)
    if (fits(cut)) return cut
  }
  return '…'
}

function shrink(value: Json, items: number, characters: number, depth: number): Json {
  if (typeof value === 'string') return cutText(value, characters)
  if (typeof value !== 'object' || value === null) return value
  if (depth === 0)
    return Array.isArray(value) ? `… a list of ${value.length}` : `… an object of ${Object.keys(value).length} keys`
  const inner = (member: Json): Json => shrink(member, items, characters, depth - 1)
  if (Array.isArray(value)) {
    const kept = value.slice(0, items).map(inner)
    return value.length > items ? [...kept, `… ${value.length - items} more of ${value.length}`] : kept
  }
  const members = Object.entries(value)
  const kept = members.slice(0, Math.max(items, LEAST_KEYS)).map(([key, member]) => [cutText(key, 80), inner(member)])
  return Object.fromEntries(
    members.length > kept.length ? [...kept, ['…', `${members.length - kept.length} more keys`]] : kept,
  )
}

function cutText(text: string, length: number): string {
  return text.length > length + 30
    ? `${text.slice(0, length).toWellFormed()}… ${text.length - length} more characters`
    : text
}
