import { isObject, type Json } from '../../store/json.ts'
import type { ToolDefinition } from '../../store/recording.ts'
import { structured, textAt } from './attributes.ts'

const SCHEMA_KEYS = ['parameters', 'parametersJsonSchema', 'parameters_json_schema', 'inputSchema', 'input_schema']

/** Reads definitions of tools in the shape of any model API: one, or lists of them, or either as JSON text. */
export function readToolDefinitions(sent: Json): ToolDefinition[] {
  const value = structured(sent)
  if (Array.isArray(value)) return value.flatMap(readToolDefinitions)
  if (!isObject(value)) return []
  const declared = value.function_declarations ?? value.functionDeclarations ?? value.function
  if (declared) return readToolDefinitions(declared)
  const name = textAt(value, 'name')
  const schema = structured(SCHEMA_KEYS.map((key) => value[key]).find(Boolean))
  const description = textAt(value, 'description') ?? ''
  return name ? [{ name, description, schema: isObject(schema) ? schema : undefined }] : []
}
