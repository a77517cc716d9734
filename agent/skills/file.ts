import { parse } from 'yaml'
import type { Dialect } from '../../store/dialects.ts'
import { excerpt } from '../../store/format.ts'
import { isObject, type JsonObject } from '../../store/json.ts'
import { decodeText } from '../../store/text-files.ts'

export interface SkillFile {
  name: string
  description: string
  instructions: string
  toolNames: string[]
}

/** Every prompt holds every description. */
const MAX_DESCRIPTION = 400
const MAX_NAME = 64
const FRONT_MATTER = /^---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/

/** Throws an error that says what to mend. */
export function parseSkill(bytes: Uint8Array, folderName: string): SkillFile {
  const text = decodeText(bytes).trim()
  const [header = '', yaml = ''] = FRONT_MATTER.exec(text) ?? []
  if (!header && text.startsWith('---')) throw new Error('its front matter has no closing line of ---')

  const fields = readFields(yaml)
  const instructions = text.slice(header.length).trim()
  if (!instructions) throw new Error('it has no instructions below its front matter')
  const description = textOf(fields, 'description')
  if (!description) throw new Error('it needs a "description:" between two lines of --- at its top')
  const name = (textOf(fields, 'name') || folderName).normalize().toLowerCase().replace(/\s+/g, '-')
  if (name.length > MAX_NAME) throw new Error(`its name is over ${MAX_NAME} characters`)

  const tools = [fields.tools ?? []].flat()
  if (!tools.every((tool) => typeof tool === 'string')) throw new Error('"tools:" must be a list of names')
  const toolNames = tools.flatMap((names) => names.toLowerCase().split(/[\s,]+/)).filter(Boolean)
  return { name, description: excerpt(description, MAX_DESCRIPTION), instructions, toolNames }
}

/** "description: Use when: …" is not YAML, and " #1" would begin a comment, so an unquoted description is read as a block of text. */
function readFields(yaml: string): JsonObject {
  const lenient = yaml.replace(
    /^description:[ \t]*(?![|>][-+\d]*[ \t]*$|["'](?:.*["'][ \t]*(?:#.*)?|[^"'\n]*)$)(\S.*)$/im,
    'description: >-\n $1',
  )
  let fields: unknown
  try {
    fields = parse(lenient, { schema: 'failsafe', logLevel: 'error' }) ?? {}
  } catch (error) {
    throw new Error(`its front matter is not YAML: ${(error as Error).message.split(' at line')[0]}`)
  }
  if (!isObject(fields)) throw new Error('its front matter must be lines of "key: value"')
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key.toLowerCase(), value]))
}

function textOf(fields: JsonObject, key: string): string {
  const value = fields[key] ?? ''
  if (typeof value !== 'string') throw new Error(`"${key}:" must be text`)
  return value.trim()
}

/** Of the blocks that open with `sql duckdb` or `sql clickhouse`, leaves only those for this store. */
export function inDialect(instructions: string, dialect: Dialect): string {
  return instructions.replace(/^```sql (duckdb|clickhouse)[ \t]*(\n.*?^```\n*)/gms, (_, own, rest) =>
    own === dialect ? `\`\`\`sql${rest}` : '',
  )
}
