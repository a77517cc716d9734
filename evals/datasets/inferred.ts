import { groupBy } from '../../store/group.ts'
import { isObject, type Json, type JsonObject } from '../../store/json.ts'
import type { Case, Step } from '../case.ts'

const MAX_DEPTH = 6

/** Definitions for a trace that has none. They admit every call that was made, and require nothing. */
export function inferTools(steps: Step[]): Case['tools'] {
  const calls = steps.filter((step) => step.role === 'tool')
  return [...groupBy(calls, (call) => call.tool)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, same]) => ({
      name,
      description: '',
      parameters: { type: 'object', ...schemaOf(same.map((call) => call.arguments).filter(isObject), MAX_DEPTH) },
      inferred: true,
    }))
}

function schemaOf(values: Json[], depth: number): JsonObject {
  const types = [...new Set(values.map(typeOf))].sort()
  if (types.length === 0 || depth === 0) return {}
  const schema: JsonObject = { type: types.length === 1 ? (types[0] ?? null) : types }
  if (types.includes('array')) schema.items = schemaOf(values.filter(Array.isArray).flat(), depth - 1)
  if (types.includes('object')) {
    const members = groupBy(values.filter(isObject).flatMap(Object.entries), ([key]) => key)
    schema.properties = Object.fromEntries(
      [...members].map(([key, same]) => [
        key,
        schemaOf(
          same.map(([, value]) => value),
          depth - 1,
        ),
      ]),
    )
  }
  return schema
}

function typeOf(value: Json): string {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value
}
