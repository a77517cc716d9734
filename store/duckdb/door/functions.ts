import { isObject, type Json, type JsonObject } from '../../json.ts'
import { SqlError } from '../../sql.ts'

/** Functions that read settings or the catalogue, run SQL given as text, change state or only wait. */
const REFUSED =
  /^(__internal|pg_|duckdb_|has_\w+_privilege$|json_(de)?serialize_|current_(setting|query|database|catalog|schema))|^(getvariable|getenv|get_block_size|format_type|in_search_path|stats|nextval|currval|setval|setseed|write_log|sleep_ms)$/

/** DuckDB builds one value without looking at the interrupt or the memory limit, so its size is checked beforehand. */
const MAX_BUILT_SIZE = 100_000

/** The size of the value that each of these builds, or NaN when the query does not state it in literals. */
const BUILT_SIZE: Record<string, (values: (string | undefined)[]) => number> = {
  repeat: ([text, times]) => (text?.length ?? Number.NaN) * Number(times),
  lpad: ([, length]) => Number(length),
  rpad: ([, length]) => Number(length),
  list_resize: ([, length]) => Number(length),
  array_resize: ([, length]) => Number(length),
  bitstring: ([, length]) => Number(length),
  range: listLength,
  generate_series: listLength,
  printf: ([format]) => widestField(format, /%[^a-zA-Z%]*/g, '*'),
  format: ([format]) => widestField(format, /\{\w*:[^}]*/g, '{'),
}

export function checkFunction(call: JsonObject): void {
  const name = String(call.function_name).toLowerCase()
  if (REFUSED.test(name)) {
    throw new SqlError(`the function \`${name}\` is not allowed`, 'Only the data in the views can be read.')
  }
  if (!Object.hasOwn(BUILT_SIZE, name)) return
  // In `x.repeat(9)` the first argument stands before the dot.
  const values = call.schema || !Array.isArray(call.arguments) ? [] : call.arguments.map(literalOf)
  if (!((BUILT_SIZE[name]?.(values) ?? 0) <= MAX_BUILT_SIZE)) {
    throw new SqlError(
      `\`${name}\` could build a value too large to interrupt`,
      `State its size in literals, up to ${MAX_BUILT_SIZE}. For rows of numbers use FROM range(n); for a bar, bar(x, min, max).`,
    )
  }
}

function literalOf(argument: Json): string | undefined {
  const literal = isObject(argument) && !argument.name && isObject(argument.expression) && argument.expression.literal
  return isObject(literal) ? String(literal.text ?? '') : undefined
}

function listLength(bounds: (string | undefined)[]): number {
  return bounds.length === 0 ? Number.NaN : Math.max(...bounds.map((bound) => Math.abs(Number(bound))))
}

/** `fromArgument` is the sign by which a field takes its width from another argument. */
function widestField(format: string | undefined, field: RegExp, fromArgument: string): number {
  const fields = format?.match(field) ?? []
  if (format === undefined || fields.some((text) => text.includes(fromArgument, 1))) return Number.NaN
  return fields.flatMap((text) => text.match(/\d+/g) ?? []).reduce((sum, width) => sum + Number(width), 0)
}
