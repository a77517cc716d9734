import { z } from 'zod'

export interface RedactionSettings {
  secrets: boolean
  /** Regular expressions, by the name that shows in their place. */
  patterns: Record<string, string>
}

/** A leading `(?i)` ignores case, as in most other dialects. */
export function compilePattern(pattern: string): RegExp {
  return new RegExp(pattern.replace(/^\(\?i\)/, ''), pattern.startsWith('(?i)') ? 'gi' : 'g')
}

const patternSchema = z
  .string()
  .min(1)
  .superRefine((pattern, context) => {
    try {
      compilePattern(pattern)
    } catch (error) {
      context.addIssue(`${(error as Error).message}. Write a JavaScript regular expression, without slashes.`)
    }
  })

const NAME = /^[a-z][a-z\d-]{0,39}$/

export const redactionSchema: z.ZodType<RedactionSettings> = z.strictObject({
  secrets: z.boolean().default(false),
  patterns: z
    .record(z.string(), patternSchema)
    .refine((patterns) => Object.keys(patterns).every((name) => NAME.test(name)), {
      error: 'Name each pattern with up to 40 lower-case letters, digits and hyphens, beginning with a letter',
    })
    .nullish()
    .transform((patterns) => patterns ?? {}),
})
