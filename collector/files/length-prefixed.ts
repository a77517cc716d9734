import { parseJsonRequest } from '../otlp/decode.ts'
import { MalformedError } from '../otlp/values.ts'
import { type ByteReader, MAX_DOCUMENT_BYTES, readWhole, tooLarge } from './bytes.ts'
import { isZstd, unzstd } from './compression.ts'
import { type Document, damaged } from './document.ts'
import { fromJson } from './json-shapes.ts'
import { readProtobuf } from './protobuf.ts'

// What the Collector's file exporter writes with `format: proto` or `compression: zstd`: each message follows its
// length, in four bytes with the highest first.

const PREFIX = 4
const isJson = (message: Buffer): boolean => message.toString('latin1', 0, 1) === '{'

export function isLengthPrefixed(head: Buffer): boolean {
  // Text begins with a tab at the least.
  if (head.length <= PREFIX || head.readUInt8(0) >= 0x09) return false
  const message = head.subarray(PREFIX)
  if (head.readUInt32BE(0) === 0) return isLengthPrefixed(message)
  return message[0] === 0x0a || isJson(message) || isZstd(message)
}

export async function* prefixedDocuments(reader: ByteReader): AsyncGenerator<Document> {
  for (let number = 1, offset = 0; ; number++) {
    const prefix = await reader.take(PREFIX)
    if (prefix.length === 0) return
    const place = `message ${number}, at byte ${offset}: `
    if (prefix.length < PREFIX) throw new MalformedError(`${place}the file ends within its length`)
    const length = prefix.readUInt32BE(0)
    if (length > MAX_DOCUMENT_BYTES) throw tooLarge(`${place}its length is damaged, or it`)
    const message = await reader.take(length)
    if (message.length < length) {
      throw new MalformedError(`${place}the file ends after ${message.length} of its ${length} bytes`)
    }
    offset += PREFIX + length
    yield await documentOf(message, place)
  }
}

async function documentOf(message: Buffer, place: string): Promise<Document> {
  try {
    const body = isZstd(message) ? await readWhole(unzstd([message]), 'it') : message
    return {
      place,
      size: body.length,
      read: () => (isJson(body) ? fromJson(parseJsonRequest(body)) : readProtobuf(body)),
    }
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error
    return damaged(place, error.message)
  }
}
