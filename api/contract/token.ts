import { z } from 'zod'

/** A value that travels as opaque text, and is checked when it comes back. */
export function token<Value>(schema: z.ZodType<Value>, refusal: string): z.ZodType<Value, string> {
  return z.string().transform((text, context) => {
    const parsed = schema.safeParse(decode(text))
    if (!parsed.success) context.addIssue({ code: 'custom', message: refusal })
    return parsed.data ?? z.NEVER
  })
}

export function toToken(value: object): string {
  return btoa(JSON.stringify(value)).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '')
}

function decode(text: string): unknown {
  try {
    return JSON.parse(atob(text.replaceAll('-', '+').replaceAll('_', '/')))
  } catch {
    return undefined
  }
}
