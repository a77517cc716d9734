import protobuf from 'protobufjs'
import { TraceRequest } from '../../collector/otlp/schema.ts'
import { BATCH_SPANS, type Kind, type PlainSpan, planTraffic, requestOf, SESSION_MARK } from './traffic.ts'

/** More would not fit in memory beside the server. Past this the traffic is sent again, under new ids and times. */
const MOST_PLANNED = { light: 200_000, chat: 40_000 }
const PARSED_BATCHES = 40

export interface Batches {
  spans: number
  bytes: number
  count: number
  /** How long `JSON.parse` takes for all the spans, by its best of five tries on the first batches. */
  parseSeconds: number
  at(index: number): Buffer
}

/** Encodes the traffic ahead, so that sending it takes next to nothing from the server's cores. It ends at `endMs`. */
export function encodeBatches(kind: Kind, wanted: number, firstRound: number, endMs: number): Batches {
  const rounds = Math.ceil(wanted / MOST_PLANNED[kind.shape])
  const planned = planTraffic(kind, wanted / rounds)
  const groups = Array.from({ length: Math.ceil(planned.length / BATCH_SPANS) }, (_, at) =>
    planned.slice(at * BATCH_SPANS, (at + 1) * BATCH_SPANS),
  )
  const templates = groups.map(templateOf)
  const roundMs = planned.at(-1)?.endMs ?? 0
  return {
    spans: planned.length * rounds,
    bytes: templates.reduce((sum, { body }) => sum + body.length, 0) * rounds,
    count: templates.length * rounds,
    parseSeconds: secondsToParse(groups) * planned.length * rounds,
    at(index) {
      const round = Math.floor(index / templates.length)
      return fillIn(
        templates[index % templates.length] as Template,
        firstRound + round,
        endMs - (rounds - round) * roundMs,
      )
    },
  }
}

/** For one span. */
function secondsToParse(groups: PlainSpan[][]): number {
  const step = Math.ceil(groups.length / PARSED_BATCHES)
  const sample = groups.filter((_, index) => index % step === 0)
  const texts = sample.map((spans) => Buffer.from(JSON.stringify(requestOf(spans, String))).toString())
  const tries = Array.from({ length: 5 }, () => {
    const began = performance.now()
    for (const text of texts) JSON.parse(text)
    return performance.now() - began
  })
  return Math.min(...tries) / 1000 / sample.flat().length
}

/** A request, and where its ids, times and sessions are. */
type Template = { body: Buffer; ids: number[]; times: number[]; sessions: number[] }

function templateOf(spans: PlainSpan[]): Template {
  const message = TraceRequest.fromObject(requestOf(spans, (hex) => Buffer.from(hex, 'hex')))
  const body = Buffer.from(TraceRequest.encode(message).finish())
  const template: Template = { body, ids: [], times: [], sessions: [] }
  const reader = protobuf.Reader.create(body)
  // The field numbers that lead from a request down to its spans.
  const path = [1, 2, 2]
  function walk(end: number, depth: number): void {
    while (reader.pos < end) {
      const tag = reader.uint32()
      const field = tag >>> 3
      if (field === path[depth]) {
        walk(reader.uint32() + reader.pos, depth + 1)
        continue
      }
      if (depth === path.length && [1, 2, 4].includes(field)) template.ids.push(reader.pos + 1)
      if (depth === path.length && [7, 8].includes(field)) template.times.push(reader.pos)
      reader.skipType(tag & 7)
    }
  }
  walk(body.length, 0)
  for (let at = body.indexOf(SESSION_MARK); at >= 0; at = body.indexOf(SESSION_MARK, at + 1)) template.sessions.push(at)
  return template
}

function fillIn({ body, ids, times, sessions }: Template, round: number, startMs: number): Buffer {
  const copy = Buffer.from(body)
  const [scramble, shift] = [Math.imul(round, 0x9e3779b1), BigInt(startMs) * 1_000_000n]
  for (const at of ids) copy.writeInt32BE(copy.readInt32BE(at) ^ scramble, at)
  for (const at of times) copy.writeBigUInt64LE(copy.readBigUInt64LE(at) + shift, at)
  const mark = SESSION_MARK.replace('0000', String(round).padStart(4, '0'))
  for (const at of sessions) copy.write(mark, at)
  return copy
}
