import { isUtf8 } from 'node:buffer'
import { type Json, parseJson } from '../../store/json.ts'
import type { Chunks } from './bytes.ts'
import { type Document, damaged } from './document.ts'
import { fromJson } from './json-shapes.ts'
import { createJsonSplitter, type Piece } from './json-splitter.ts'

export async function* jsonDocuments(chunks: Chunks, encoding: string): AsyncGenerator<Document> {
  const splitter = createJsonSplitter()
  const decoder = encoding === 'utf-8' ? undefined : new TextDecoder(encoding)
  for await (const chunk of chunks) {
    const utf8 = decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk
    for (const piece of splitter.push(utf8)) yield documentOf(piece)
  }
  for (const piece of splitter.end()) yield documentOf(piece)
}

function documentOf(piece: Piece): Document {
  const { line } = piece
  if ('problem' in piece) {
    return damaged(piece.lastLine > line ? `lines ${line} to ${piece.lastLine}: ` : `line ${line}: `, piece.problem)
  }
  const text = piece.bytes.toString()
  let parsed: Json
  try {
    parsed = parseJson(text)
  } catch {
    const { linesBefore, reason } = findSyntaxError(text)
    return damaged(`line ${line + linesBefore}: `, `not valid JSON (${reason})`)
  }
  const garbled = isUtf8(piece.bytes) ? undefined : `line ${line + lineFeedsIn(text.split('\ufffd', 1).join())}`
  return { place: `line ${line}: `, size: piece.bytes.length, garbled, read: () => fromJson(parsed) }
}

function findSyntaxError(source: string): { linesBefore: number; reason: string } {
  // `parseJson` takes these, so they are not the fault.
  const text = source.trimEnd().replace(/NaN|Infinity/g, (word) => '1'.repeat(word.length))
  const message = complaintAbout(text)
  const stated = /at position (\d+)/.exec(message)?.[1]
  const position = stated ? Number(stated) : findUnexpectedToken(text)
  const cause = message.replace(/( in JSON)? at position.*|, (\.\.\.)?".*/s, '')
  return {
    linesBefore: lineFeedsIn(text.slice(0, position)),
    reason: position >= text.length ? 'it is cut short' : `${cause}, at ${JSON.stringify(nearby(text, position))}`,
  }
}

function lineFeedsIn(text: string): number {
  let count = 0
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) count++
  return count
}

function nearby(text: string, position: number): string {
  return text
    .slice(Math.max(0, position - 20), position + 20)
    .replace(/\s+/g, ' ')
    .trim()
}

/** V8 gives no position for these, so this looks for the shortest beginning that has one. */
function findUnexpectedToken(text: string): number {
  let [low, high] = [0, text.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    if (complaintAbout(text.slice(0, middle + 1)).startsWith('Unexpected token')) high = middle
    else low = middle + 1
  }
  return low
}

function complaintAbout(text: string): string {
  try {
    JSON.parse(text)
    return ''
  } catch (error) {
    return (error as Error).message
  }
}
