import { readFileSync } from 'node:fs'
import { readTraceFile } from '../../collector/files/read.ts'
import { pathOf } from './process.ts'

/** Those named `collector*` were written by the Collector's file exporter 0.167.0, with metrics between the requests. */
export const fileFixture = (name: string) => readFileSync(pathOf(`test/fixtures/files/${name}`))

export async function* inChunks(content, size = 65_536) {
  const bytes = Buffer.from(content)
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size)
}

export async function readContent(content, chunkSize = undefined) {
  const parts = []
  for await (const part of readTraceFile(inChunks(content, chunkSize))) parts.push(part)
  const spans = parts.flatMap((part) => part.spans)
  return {
    spans,
    names: spans.map(({ name }) => name),
    rejections: parts.flatMap((part) => part.rejections),
    damage: parts.flatMap((part) => part.damage ?? []),
  }
}
