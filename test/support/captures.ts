import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { decodeRequest } from '../../collector/otlp/decode.ts'
import { pathOf } from './process.ts'

/** Requests recorded from real agent libraries, each playing the same three turns. */
export const CAPTURES = readdirSync(pathOf('test/fixtures/captures')).map((name) => {
  const folder = pathOf(`test/fixtures/captures/${name}`)
  const manifest = JSON.parse(readFileSync(join(folder, 'manifest.json'), 'utf8'))
  const requests = manifest.requests.map(({ file, path, contentType, contentEncoding }) => ({
    path,
    body: readFileSync(join(folder, file)),
    headers: { 'content-type': contentType, ...(contentEncoding && { 'content-encoding': contentEncoding }) },
  }))
  return { name, folder, truth: manifest.truth, requests }
})

export function recordsOf({ path, body, headers }) {
  const encoding = headers['content-type'].includes('json') ? 'json' : 'protobuf'
  const signal = path.endsWith('logs') ? 'logs' : 'traces'
  return decodeRequest(headers['content-encoding'] ? gunzipSync(body) : body, encoding, undefined, signal).spans
}
