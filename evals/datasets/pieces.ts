/** The text of one case in a file, and the line that it starts on. */
export interface Piece {
  line: number
  text: string
  fault?: string
}

const TOKEN = /\\.|["[\]{},\n]/g

/** One case a line. But a JSON array will do as well, and so will objects that are laid out over many lines. */
export function piecesOf(lines: string[]): Piece[] {
  const filled = lines.map((text, index) => ({ line: index + 1, text: text.trim() })).filter(({ text }) => text)
  const [first, second] = filled.map(({ text }) => text)
  const isArray = first?.startsWith('[') && !(second && first.endsWith(']'))
  const isLaidOut = first === '{' || (first?.startsWith('{') && second?.startsWith('"'))
  return isArray || isLaidOut ? split(lines.join('\n'), isArray ? 1 : 0) : filled
}

/** Cuts out the values that lie `level` brackets deep. It leaves their syntax to the JSON parser. */
function split(text: string, level: number): Piece[] {
  const pieces: Piece[] = []
  let [depth, line, inString] = [0, 1, false]
  let start = { index: 0, line }
  function cut(end: number, next: number): void {
    const raw = text.slice(start.index, end)
    const above = raw.slice(0, raw.length - raw.trimStart().length).split('\n').length - 1
    if (raw.trim()) pieces.push({ line: start.line + above, text: raw.trim() })
    start = { index: next, line }
  }

  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === '\n') {
      line++
      inString = false
    } else if (token === '"') inString = !inString
    else if (inString) continue
    else if (token === '[' || token === '{') {
      if (++depth <= level) cut(index, index + 1)
    } else if (token === ']' || token === '}') {
      if (--depth === level) cut(index + 1, index + 1)
      else if (depth < level) cut(index, index + 1)
    } else if (token === ',' && depth === level) cut(index, index + 1)
  }
  cut(text.length, text.length)
  return depth === 1 && level === 1
    ? [...pieces, { line, text: '', fault: 'the file ends before the array does' }]
    : pieces
}
