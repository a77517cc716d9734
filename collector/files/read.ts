import { excerpt } from '../../store/format.ts'
import type { Span } from '../../store/span.ts'
import { encodingOf } from '../../store/text-files.ts'
import { readRequest } from '../otlp/decode.ts'
import { MalformedError } from '../otlp/values.ts'
import { byteReader, type Chunks, readWhole } from './bytes.ts'
import { decompressed } from './compression.ts'
import { type Document, ForeignError } from './document.ts'
import { jsonDocuments } from './json.ts'
import { isLengthPrefixed, prefixedDocuments } from './length-prefixed.ts'
import { isProtobuf, readProtobuf } from './protobuf.ts'

/** What one request or document of a file came to. */
export interface FilePart {
  /** Log records too. */
  spans: Span[]
  /** In bytes, after decompression. */
  size: number
  /** Why single ones were left out. */
  rejections: string[]
  /** Why none of it could be read. */
  damage?: string
  /** Where it is not UTF-8. */
  garbled?: string | undefined
  /** It is of a signal that is not stored. */
  passedOver?: boolean
}

const HEAD_BYTES = 4096

/**
 * Reads a file as it arrives, in any format of docs/files.md. Goes by content, not by name.
 * Throws a `MalformedError` where nothing more of it can be read.
 */
export async function* readTraceFile(chunks: Chunks): AsyncGenerator<FilePart> {
  let isKnown = false
  for await (const { place, size, garbled, read } of documentsIn(chunks)) {
    let part: FilePart
    try {
      const request = read()
      const { spans, rejections } = readRequest(request)
      part = {
        spans,
        size,
        garbled,
        rejections: rejections.map((reason) => place + reason),
        passedOver: request === null,
      }
      isKnown = true
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error
      if (error instanceof ForeignError && !isKnown) throw new MalformedError(place + error.message)
      part = { spans: [], size, rejections: [], damage: place + error.message }
    }
    yield part
  }
}

async function* documentsIn(chunks: Chunks): AsyncGenerator<Document> {
  const reader = byteReader(decompressed(chunks))
  const head = await reader.peek(HEAD_BYTES)
  if (isLengthPrefixed(head)) return yield* prefixedDocuments(reader)
  if (isProtobuf(head)) {
    const body = await readWhole(reader.rest(), 'this protobuf request')
    return yield { place: '', size: body.length, read: () => readProtobuf(body) }
  }
  const encoding = encodingOf(head)
  const text = new TextDecoder(encoding).decode(head)
  const start = text.trimStart()
  if (start === '' && head.length < HEAD_BYTES) throw new MalformedError('is empty')
  if (/^.?\0[^\0]\0/s.test(start)) throw new MalformedError('looks like UTF-16 with no BOM. Save it as UTF-8')
  if (/^[^[{]/.test(start)) {
    const line = text.slice(0, -start.length).split('\n').length
    const found = /[\0\ufffd]/.test(start) ? '' : `: line ${line} begins "${excerpt(start.split('\n')[0] ?? '', 30)}"`
    throw new MalformedError(`is neither JSON nor OTLP protobuf${found}`)
  }
  yield* jsonDocuments(reader.rest(), encoding)
}
