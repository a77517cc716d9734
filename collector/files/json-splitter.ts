import { MAX_DOCUMENT_BYTES, tooLarge } from './bytes.ts'

/** The text of one object, not yet known to be valid, or lines that are no JSON at all. */
export type Piece = { line: number; bytes: Buffer } | { line: number; lastLine: number; problem: string }

export interface JsonSplitter {
  push(chunk: Buffer): Piece[]
  end(): Piece[]
}

const code = (character: string): number => character.charCodeAt(0)
const [LINE_FEED, SPACE, QUOTE, BACKSLASH] = [code('\n'), code(' '), code('"'), code('\\')]
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = [code('{'), code('}'), code('['), code(']')]
/** Files that were joined have a BOM in the middle. */
const BETWEEN_OBJECTS = new Set(Buffer.from(' \t\r\n,\ufeff'))
const BEFORE_VALUES = new Set(Buffer.from('[,:'))
const STARTS_REQUEST = /^\{"(resource_?(spans|logs|metrics)|batches|data)"/i
const LOOKAHEAD = 24

/**
 * Finds the outermost objects in UTF-8 JSON, whether they stand one on each line, over many lines or in arrays.
 * It only counts brackets, so that it holds one object at a time, and finds its footing again after a damaged line.
 */
export function createJsonSplitter(): JsonSplitter {
  let pieces: Piece[] = []
  let line = 1
  let unread: Buffer = Buffer.alloc(0)
  /** The lines on which the arrays around the objects began. */
  let arrays: number[] = []
  let object: { line: number; parts: Buffer[]; size: number } | undefined
  let stray: { line: number; lastLine: number; problem: string } | undefined
  const within = { depth: 0, inString: false, escaped: false, previous: 0 }

  function scan(bytes: Buffer, end: number): void {
    for (let at = 0; at < end; ) {
      if (object) at = scanObject(object, bytes, at, end)
      else if (stray) at = scanStray(stray, bytes, at, end)
      else at = scanBetween(bytes, at)
    }
  }

  function scanBetween(bytes: Buffer, at: number): number {
    const byte = bytes[at] as number
    if (byte === OPEN_OBJECT) {
      object = { line, parts: [], size: 0 }
      Object.assign(within, { depth: 0, inString: false, escaped: false })
      return at
    }
    if (byte === LINE_FEED) line++
    else if (byte === OPEN_ARRAY && arrays.length < 100) arrays.push(line)
    else if (byte === CLOSE_ARRAY) arrays.pop()
    else if (!BETWEEN_OBJECTS.has(byte)) {
      const [found] = bytes.toString('utf8', at, at + LOOKAHEAD).split(/[\r\n]/)
      stray = { line, lastLine: line, problem: `expected a JSON object, and found ${JSON.stringify(found)}` }
      arrays = []
    }
    return at + 1
  }

  /** Passes over all up to a line that begins an object. */
  function scanStray(current: NonNullable<typeof stray>, bytes: Buffer, from: number, end: number): number {
    const at = bytes.indexOf(LINE_FEED, from)
    if (at === -1 || at >= end) return end
    line++
    if (bytes[at + 1] === OPEN_OBJECT) {
      pieces.push(current)
      stray = undefined
    } else if (![undefined, LINE_FEED, code('\r')].includes(bytes[at + 1])) current.lastLine = line
    return at + 1
  }

  function scanObject(current: NonNullable<typeof object>, bytes: Buffer, from: number, end: number): number {
    // Every byte of the file comes through here, and local variables are the fastest.
    let { depth, inString, escaped, previous } = within
    let isOver = false
    let at = from
    for (; at < end && !isOver; at++) {
      const byte = bytes[at] as number
      if (byte === LINE_FEED) {
        isOver = inString || beginsAnother(bytes, at + 1, previous)
        if (isOver) break
        line++
      } else if (inString) {
        if (escaped) escaped = false
        else if (byte === BACKSLASH) escaped = true
        else if (byte === QUOTE) inString = false
      } else if (byte > SPACE) {
        previous = byte
        if (byte === QUOTE) inString = true
        else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) depth++
        else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) isOver = --depth === 0
      }
    }
    Object.assign(within, { depth, inString, escaped, previous })
    current.parts.push(bytes.subarray(from, at))
    current.size += at - from
    if (current.size > MAX_DOCUMENT_BYTES) throw tooLarge(`line ${current.line}: the object that begins here`)
    if (isOver) closeObject(current)
    return at
  }

  function closeObject({ line, parts }: NonNullable<typeof object>): void {
    pieces.push({ line, bytes: Buffer.concat(parts) })
    object = undefined
  }

  return {
    push(chunk) {
      const bytes = unread.length > 0 ? Buffer.concat([unread, chunk]) : chunk
      const end = Math.max(0, bytes.length - LOOKAHEAD)
      pieces = []
      scan(bytes, end)
      unread = bytes.subarray(end)
      return pieces
    },
    end() {
      pieces = []
      scan(unread, unread.length)
      if (object) closeObject(object)
      else if (stray) pieces.push(stray)
      else if (arrays[0]) {
        pieces.push({ line, lastLine: line, problem: `the file ends within the array of line ${arrays[0]}` })
      }
      return pieces
    },
  }
}

/** True where the object before this line was cut short. */
function beginsAnother(bytes: Buffer, lineStart: number, previous: number): boolean {
  if (bytes[lineStart] !== OPEN_OBJECT) return false
  return !BEFORE_VALUES.has(previous) || STARTS_REQUEST.test(bytes.toString('latin1', lineStart, lineStart + LOOKAHEAD))
}
