import { MalformedError, type Wire } from '../otlp/values.ts'

/** One request's worth of a file. */
export interface Document {
  /** Such as `line 3: `. Empty where the document is the whole file. */
  place: string
  /** In bytes, after decompression. */
  size: number
  /** Says where it is not UTF-8, which spoils only those characters. */
  garbled?: string | undefined
  /** As an OTLP request; null for a signal that is not stored. Throws a `MalformedError`. */
  read(): Wire | null
}

/** Well-formed, but of some other kind than traces or logs. */
export class ForeignError extends MalformedError {}

export function damaged(place: string, reason: string): Document {
  return {
    place,
    size: 0,
    read() {
      throw new MalformedError(reason)
    },
  }
}
