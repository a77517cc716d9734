import type { ContentfulStatusCode } from 'hono/utils/http-status'
import type { z } from 'zod'

export const STORE_IS_DOWN = {
  error: 'the store cannot be reached just now',
  hint: "Try again shortly. The server's log has the cause.",
}

/** Answered as `{ error, hint }`. */
export class RequestError extends Error {
  readonly status: ContentfulStatusCode
  readonly hint: string

  constructor(status: ContentfulStatusCode, message: string, hint: string) {
    super(message)
    this.status = status
    this.hint = hint
  }
}

export function parse<Output>(schema: z.ZodType<Output>, value: unknown, hint: string): Output {
  const parsed = schema.safeParse(value)
  if (parsed.success) return parsed.data
  const problems = parsed.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message,
  )
  throw new RequestError(400, problems.join('; '), hint)
}

export function found<Value>(value: Value | null | undefined, what: string): Value {
  if (value === null || value === undefined) {
    throw new RequestError(
      404,
      `no such ${what}`,
      'Check the id and the project. What was sent just now can take a second to show.',
    )
  }
  return value
}
