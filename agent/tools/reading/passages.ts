import { formatCount } from '../../../store/format.ts'
import { decodeJson, type Json } from '../../../store/json.ts'
import type { Passage } from '../../../store/transcript.ts'

/** How each cut begins. */
export const CUT = '[CUT:'
/** Conclusions and errors come last, so a cut text keeps its end too. */
const END_SHARE = 0.2
const MARK_ROOM = 60

export const sizeOf = (value: unknown): number => JSON.stringify(value).length

/** The store counts code points. */
const lengthOf = (text: string): number => text.length - (text.match(/[\ud800-\udbff]/g)?.length ?? 0)
const isWhole = ({ start, length }: Passage): boolean => lengthOf(start) >= length

/** In at most `room` characters of JSON. */
export function fitText(passage: Passage, room: number): string {
  if (isWhole(passage) && sizeOf(passage.start) <= room) return passage.start
  const end = within(passage.end, (room - MARK_ROOM) * END_SHARE, (text, length) => text.slice(text.length - length))
  const start = within(passage.start, room - MARK_ROOM - sizeOf(end), (text, length) => text.slice(0, length))
  const left = passage.length - lengthOf(start) - lengthOf(end)
  return `${start} ${CUT} ${formatCount(Math.max(1, left), 'character')}, in read_span] ${end}`
}

/** JSON that was sent as text is opened if it fits, which saves its white space and the escapes of its quotes. */
export function fitValue(passage: Passage, room: number): Json {
  const value = isWhole(passage) ? decodeJson(passage.start) : undefined
  return value !== undefined && sizeOf(value) <= room ? value : fitText(passage, room)
}

/** Consecutive pieces, each of at most `room` characters of JSON. */
export function split(text: string, room: number): string[] {
  const piece = within(text, room, (whole, length) => whole.slice(0, length))
  if (piece.length === text.length) return [text]
  const end = Math.max(piece.lastIndexOf('\n') + 1, 0)
  const length = end > piece.length / 2 ? end : piece.length
  return [text.slice(0, length), ...split(text.slice(length), room)]
}

/** Escapes make a text longer in JSON, up to six times. No character is cut in half. */
function within(text: string, room: number, take: (text: string, length: number) => string): string {
  let kept = take(text, Math.min(text.length, Math.floor(room)))
  while (kept && sizeOf(kept) > room) kept = take(kept, Math.floor((kept.length * room) / sizeOf(kept)))
  return kept.replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '')
}
