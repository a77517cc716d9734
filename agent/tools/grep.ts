import { z } from 'zod'
import { escapeRegExp } from '../../store/escape.ts'
import { defineTool, type Tool } from '../harness/tool.ts'
import { looksLikeJson, textOfHandle } from './handles.ts'
import { pathsAt } from './json-paths.ts'
import { tidy } from './numbers.ts'
import { inWorker } from './worker.ts'

const MAX_SHOWN = 15
const MAX_MATCH = 2000
/** In characters. A match that stands alone gets half of this as its surroundings. */
const ALL_EXCERPTS = 3000

const GREP_WORKER = `
const { parentPort, workerData: { text, pattern, skip, limit } } = require('node:worker_threads')
const places = []
let count = 0
for (const { 0: match, index } of text.matchAll(pattern))
  if (match && count++ >= skip && places.length < limit) places.push([index, index + match.length])
parentPort.postMessage({ count, places })`

type Found = { count: number; places: [start: number, end: number][] }

export function grep(timeMs = 5000): Tool {
  return defineTool({
    name: 'grep',
    description:
      'Counts and shows the matches of a regular expression, in any case, in a result that came as a preview.',
    input: z.object({ handle: z.string(), pattern: z.string().min(1).max(1000), skip: z.int().min(0).optional() }),
    async run({ handle, pattern, skip = 0 }, context) {
      const text = await textOfHandle(handle, context)
      const { expression, isLiteral } = compile(pattern)
      const { count, places } = await inWorker<Found>(
        {
          source: GREP_WORKER,
          data: { text, pattern: expression, skip, limit: MAX_SHOWN },
          timeMs,
          hint: 'Use a simpler pattern, with no .* at its start and no repeat inside a repeat. Matches come with their surroundings.',
        },
        context.signal,
      )
      const isJson = looksLikeJson(text)
      const paths = isJson
        ? pathsAt(
            text,
            places.map(([start]) => start),
          )
        : []
      const width = Math.floor(ALL_EXCERPTS / (places.length > 1 ? MAX_SHOWN : 2))
      const matches = places.map(([start, end], index) => ({
        path: paths[index],
        line: isJson ? undefined : lineAt(text, start),
        offset: start,
        text: around(
          text,
          start,
          Math.min(end, start + (places.length > 1 ? width : MAX_MATCH)),
          Math.floor(width / 2),
        ),
      }))
      const next = skip + places.length
      const notes = [
        isLiteral && 'The pattern is not a valid regular expression, so it was taken as plain text.',
        count === 0 &&
          isJson &&
          pattern.includes('"') &&
          'Inside a JSON string, a quote has a backslash before it. Try \\W+ in its place.',
        next < count && `For more, set skip to ${next}.`,
      ]
      return { value: tidy({ match_count: count, note: notes.filter(Boolean).join(' ') || undefined, matches }) }
    },
  })
}

function compile(pattern: string): { expression: RegExp; isLiteral: boolean } {
  try {
    return { expression: new RegExp(pattern.replace(/^\(\?i\)/, ''), 'gim'), isLiteral: false }
  } catch {
    return { expression: new RegExp(escapeRegExp(pattern), 'gi'), isLiteral: true }
  }
}

function around(text: string, start: number, end: number, margin: number): string {
  const [from, to] = [Math.max(0, start - margin), end + margin]
  return `${from > 0 ? '…' : ''}${text.slice(from, to).toWellFormed()}${to < text.length ? '…' : ''}`
}

function lineAt(text: string, offset: number): number {
  let line = 1
  for (let at = text.indexOf('\n'); at !== -1 && at < offset; at = text.indexOf('\n', at + 1)) line++
  return line
}
