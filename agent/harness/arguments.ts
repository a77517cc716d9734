import { z } from 'zod'
import { isObject, type JsonObject, parseJson } from '../../store/json.ts'
import type { Call } from './provider.ts'
import { ToolError } from './tool.ts'

export function parametersOf(input: z.ZodObject): JsonObject {
  const { $schema: _, ...parameters } = z.toJSONSchema(input, {
    io: 'input',
    // The bounds that every integer has would only cost tokens.
    override: ({ jsonSchema }) => {
      for (const bound of ['minimum', 'maximum'] as const)
        if (Math.abs(Number(jsonSchema[bound])) === Number.MAX_SAFE_INTEGER) delete jsonSchema[bound]
    },
  })
  return parameters as JsonObject
}

/** Throws a `ToolError` that shows what the tool takes. */
export function readArguments<Schema extends z.ZodObject>(input: Schema, call: Call): z.output<Schema> {
  const hint = (): string => `Call ${call.tool} again with JSON of this schema: ${JSON.stringify(parametersOf(input))}`
  let given: unknown
  try {
    given = parseJson(call.arguments.trim() || '{}')
  } catch {
    throw new ToolError('the arguments are not valid JSON', hint())
  }
  // Models write null for what they mean to leave out.
  const parsed = input.safeParse(
    isObject(given) ? Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)) : given,
  )
  if (parsed.success) return parsed.data
  // Further down, a null may be meant.
  const stripped = input.safeParse(
    JSON.parse(JSON.stringify(given, (key, value) => (key && value === null ? undefined : value))),
  )
  if (stripped.success) return stripped.data
  throw new ToolError(
    parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'arguments'}: ${message}`).join('; '),
    hint(),
  )
}
