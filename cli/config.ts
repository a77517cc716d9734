import { existsSync, readFileSync } from 'node:fs'
import { parse } from 'yaml'
import { z } from 'zod'
import { type Prices, pricesSchema } from '../collector/prices.ts'
import { BUILTIN_RULES } from '../rules/builtin/index.ts'
import { type RuleSettings, settingsShape } from '../rules/settings.ts'
import { UsageError } from './errors.ts'

export const DEFAULT_CONFIG_FILE = 'tracehound.yaml'

export interface Config extends RuleSettings {
  prices: Prices
  /** A turn with no root closes after this long without a new span. */
  closeAfterSeconds: number
}

const schema = z.strictObject({
  prices: pricesSchema.nullish().transform((prices) => prices ?? {}),
  closeAfterSeconds: z.number().positive().default(300),
  ...settingsShape(BUILTIN_RULES),
})

/** Reads the named file, or else `tracehound.yaml` in the working folder if there is one. */
export function loadConfig(named: string | undefined): Config {
  const path = named ?? DEFAULT_CONFIG_FILE
  if (!named && !existsSync(path)) return parseConfig({})
  try {
    return parseConfig(parse(readFileSync(path, 'utf8')) ?? {})
  } catch (error) {
    throw new UsageError(`Cannot use the config file ${path}:\n${(error as Error).message}\nSee docs/configuration.md.`)
  }
}

export function parseConfig(given: unknown): Config {
  const parsed = schema.safeParse(given, { error: listKnownKeys })
  if (!parsed.success) throw new Error(z.prettifyError(parsed.error))
  return parsed.data
}

function listKnownKeys(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'unrecognized_keys' || !(issue.inst instanceof z.ZodObject)) return undefined
  return `Unknown key "${issue.keys.join('", "')}". The keys here are ${Object.keys(issue.inst.shape).join(', ')}`
}
