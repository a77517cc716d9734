import { gunzipSync } from 'node:zlib'
import { isObject, type Json } from '../store/json.ts'
import type { Span } from '../store/span.ts'
import {
  describeRejections,
  type Encoding,
  parseJsonRequest,
  parseProtobufRequest,
  readRequest,
} from './otlp/decode.ts'
import { field, MalformedError } from './otlp/values.ts'

/** A file is read whole, so it has to fit in memory. Counted after decompression. */
export const MAX_FILE_BYTES = 2 ** 30
export const FILE_TOO_LARGE = 'over 1 GiB; split it into smaller files'

/** One export request of a file, ready to be submitted. */
export interface FileRequest {
  body: Uint8Array
  encoding: Encoding
}

export interface TraceFile {
  requests: FileRequest[]
  spans: Span[]
  rejections: string[]
  /** Why each line of a JSON Lines file that was left out could not be read. */
  damage: string[]
}

/**
 * Splits a file into its export requests: OTLP/JSON (one, an array, or one a line) or protobuf, gzipped or not.
 * Goes by content, not by name. Throws a `MalformedError` unless it holds a usable span.
 */
export function readTraceFile(stored: Buffer): TraceFile {
  const bytes = stored[0] === 0x1f && stored[1] === 0x8b ? decompress(stored) : stored
  const file: TraceFile = { requests: [], spans: [], rejections: [], damage: [] }
  for (const { parsed, place, ...request } of splitRequests(bytes, file.damage)) {
    const { spans, rejections } = at(place, () => readRequest(parsed))
    if (spans.length > 0) file.requests.push(request)
    for (const span of spans) file.spans.push(span)
    for (const rejection of rejections) file.rejections.push(`${place}${rejection}`)
  }
  if (file.spans.length > 0) return file
  if (file.rejections.length === 0) throw new MalformedError(file.damage[0] ?? 'holds no spans')
  throw new MalformedError(`holds no usable span (${describeRejections(file.rejections.slice(0, 1))})`)
}

function decompress(bytes: Buffer): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_FILE_BYTES })
  } catch (error) {
    throw new MalformedError(
      error instanceof RangeError ? FILE_TOO_LARGE : `damaged gzip (${(error as Error).message})`,
    )
  }
}

type Piece = FileRequest & { parsed: unknown; place: string }

function* splitRequests(bytes: Buffer, damage: string[]): Generator<Piece> {
  const start = new TextDecoder().decode(bytes.subarray(0, 4096)).trimStart()
  // A protobuf request starts with the byte of a line feed, and its length may be the byte of a bracket.
  if (bytes[0] === 0x0a && !/^(\{\s*["}]|\[\s*[{\]])/.test(start) && start !== '') {
    yield { body: bytes, encoding: 'protobuf', parsed: parseProtobufRequest(bytes), place: '' }
  } else if (/^[[{]/.test(start)) {
    for (const document of jsonDocuments(bytes, damage)) yield* jsonRequests(document)
  } else {
    throw new MalformedError(start === '' ? 'is empty' : 'is neither OTLP/JSON in UTF-8 nor OTLP protobuf')
  }
}

type Document = { body: Uint8Array; parsed: Json; place: string }

/** It is JSON Lines when its first line is a whole document, and one document otherwise. */
function* jsonDocuments(bytes: Buffer, damage: string[]): Generator<Document> {
  let isFirst = true
  for (const { body, place } of filledLines(bytes)) {
    let parsed: Json
    try {
      parsed = at(place, () => parseJsonRequest(body))
    } catch (error) {
      if (!isFirst || looksLikeLines(bytes)) {
        damage.push((error as Error).message)
        isFirst = false
        continue
      }
      yield { body: bytes, parsed: parseJsonRequest(bytes), place: '' }
      return
    }
    isFirst = false
    yield { body, parsed, place }
  }
}

/** A second line that starts a request shows that the first was meant to be whole, unless both are in an array. */
function looksLikeLines(bytes: Buffer): boolean {
  return (
    bytes.includes('\n{"resource') && !new TextDecoder().decode(bytes.subarray(0, 4096)).trimStart().startsWith('[')
  )
}

function* filledLines(bytes: Buffer): Generator<{ body: Buffer; place: string }> {
  for (let start = 0, number = 1; start < bytes.length; number++) {
    const end = bytes.indexOf('\n', start) + 1 || bytes.length
    const body = bytes.subarray(start, end)
    if (/\S/.test(body.toString('utf8', 0, 4096))) yield { body, place: `line ${number}: ` }
    start = end
  }
}

function* jsonRequests({ body, parsed, place }: Document): Generator<Piece> {
  for (const request of Array.isArray(parsed) ? parsed : [parsed]) {
    const has = (name: string): boolean => isObject(request) && field(request, name) !== undefined
    // The Collector's file exporter can write all three signals to one file.
    const isEmpty = isObject(request) && Object.keys(request).length === 0
    if (has('resourceLogs') || has('resourceMetrics') || isEmpty) continue
    if (!has('resourceSpans')) throw new MalformedError(`${place}JSON with no "resourceSpans", so not OTLP traces`)
    yield {
      body: request === parsed ? body : Buffer.from(JSON.stringify(request)),
      encoding: 'json',
      parsed: request,
      place,
    }
  }
}

function at<Result>(place: string, read: () => Result): Result {
  try {
    return read()
  } catch (error) {
    throw error instanceof MalformedError ? new MalformedError(`${place}${error.message}`) : error
  }
}
