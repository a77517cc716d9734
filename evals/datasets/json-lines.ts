import { Refusal } from '../../agent/refusal.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import { isObject, type Json, type JsonObject, parseJson } from '../../store/json.ts'
import { decodeText, isGarbled } from '../../store/text-files.ts'
import { type Piece, piecesOf } from './pieces.ts'

const CONFLICT = /^(?:<{7}|={7}|>{7}|\|{7})(?:\s|$)/
const MOST_CAUSES = 50

interface LineFormat<Item> {
  /** The item, or why it is none. */
  read(value: JsonObject): Item | string
  hint: string
  /** Better words for an id that an earlier line has. */
  repeated?(item: Item, line: number): string | undefined
}

/** Any file that has a line for each case. */
export function readJsonLines<Item extends { id: string }>(
  file: Uint8Array | string,
  format: LineFormat<Item>,
): Item[] {
  const [text, isDamaged] = typeof file === 'string' ? [file, false] : [decodeText(file), isGarbled(file)]
  const lines = text.split(/\r\n?|\n/)
  const where = (test: (line: string) => boolean, cause: string): Fault[] =>
    lines.flatMap((line, index) => (test(line) ? { line: index + 1, cause } : []))
  refuse(
    where((line) => line.includes('\0') || (isDamaged && line.includes('\ufffd')), 'not UTF-8 text'),
    'Save the file as UTF-8, and not compressed.',
  )
  refuse(
    where((line) => CONFLICT.test(line), 'a git conflict marker'),
    'Finish the merge: keep one line for each case, and delete the markers.',
  )

  const cases: Item[] = []
  const faults: Fault[] = []
  const firstLines = new Map<string, number>()
  for (const piece of piecesOf(lines)) {
    const value = objectIn(piece)
    const read = typeof value === 'string' ? value : format.read(value)
    const earlier = typeof read === 'string' ? undefined : firstLines.get(read.id)
    if (typeof read === 'string') faults.push({ line: piece.line, cause: read })
    else if (earlier) {
      const usual = `the id ${JSON.stringify(excerpt(read.id))} is on line ${earlier} too`
      faults.push({ line: piece.line, cause: format.repeated?.(read, earlier) ?? usual })
    } else {
      firstLines.set(read.id, piece.line)
      cases.push(read)
    }
  }
  refuse(faults, format.hint)
  return cases
}

/** The object, or why it is none. */
function objectIn({ text, fault }: Piece): JsonObject | string {
  if (fault) return fault
  let value: Json
  try {
    // A number that keeps its digits stays one, or an export of 1e18 would come back as text.
    value = parseJson(text, (token) => JSON.stringify(Number(token)) === token)
    JSON.stringify(value)
  } catch (error) {
    return error instanceof RangeError ? 'nested too deeply' : `not JSON (${excerpt((error as Error).message, 120)})`
  }
  return isObject(value) ? value : `a case is a JSON object, and this is ${excerpt(text, 40)}`
}

type Fault = { line: number; cause: string }

function refuse(faults: Fault[], hint: string): void {
  if (faults.length === 0) return
  const named = faults.slice(0, MOST_CAUSES).map(({ line, cause }) => `line ${line}: ${cause}`)
  const rest = faults.slice(MOST_CAUSES).map(({ line }) => line)
  const more = rest.length > 0 ? [`also ${rangesOf(rest)}`] : []
  throw new Refusal('invalid', [`${formatCount(faults.length, 'bad line')}:`, ...named, ...more].join('\n'), hint)
}

/** "lines 3-7, 9". */
function rangesOf(lines: number[]): string {
  const has = new Set(lines)
  const ends = lines.map((line) => {
    if (!has.has(line - 1)) return `, ${line}`
    return has.has(line + 1) ? '' : `-${line}`
  })
  return `${lines.length > 1 ? 'lines' : 'line'} ${excerpt(ends.join('').slice(2), 5000)}`
}
