import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { basename, dirname, extname, isAbsolute, join, resolve } from 'node:path'
import { parse } from 'yaml'
import { z } from 'zod'
import type { Settings } from '../agent/harness/agent.ts'
import { type ScheduleChange, scheduleSchema } from '../agent/investigator/schedule.ts'
import { type IdentityKeys, identityKeysSchema } from '../collector/assembly/identity.ts'
import { type Prices, pricesSchema } from '../collector/prices.ts'
import { type RedactionSettings, redactionSchema } from '../collector/redaction/settings.ts'
import { type ReplaySettings, replaySettingsSchema } from '../evals/replay/settings.ts'
import { type AlertTarget, targetsSchema, targetUrlSchema } from '../rules/alerts/targets.ts'
import { BUILTIN_RULES } from '../rules/builtin/index.ts'
import { parseRuleFile, type RuleFile } from '../rules/custom/definition.ts'
import { type RetentionSettings, retentionSchema } from '../rules/retention.ts'
import type { RuleConfig } from '../rules/rulebook.ts'
import { settingsShape } from '../rules/settings.ts'
import { decodeText } from '../store/text-files.ts'
import { UsageError } from './errors.ts'
import { modelsSchema } from './models.ts'

const DEFAULT_CONFIG_FILE = 'tracehound.yaml'
const DEFAULT_RULES_FOLDER = 'tracehound-rules'
const DEFAULT_SKILLS_FOLDER = 'tracehound-skills'

const assistantSchema = z.strictObject({
  plan: z.enum(['tool', 'inline']).default('tool'),
  maxSteps: z.int().min(2).max(200).default(25),
  maxTokens: z.int().min(1000).default(1_000_000),
  maxSeconds: z.number().positive().max(86_400).default(300),
  historyTokens: z.int().min(1000).default(40_000),
})

/** The schedule's keys have no defaults here, since what the file leaves out can be set in the web app. */
const investigatorSchema = assistantSchema.extend({
  maxSteps: assistantSchema.shape.maxSteps.default(15),
  ...scheduleSchema.partial().shape,
})

export interface Config extends RuleConfig {
  prices: Prices
  attributes: IdentityKeys
  /** A turn with no root closes after this long without a new span. */
  closeAfterSeconds: number
  alerts: AlertTarget[]
  /** Where links in alerts lead, if not to the address that the server listens on. */
  publicUrl?: string | undefined
  models: z.output<typeof modelsSchema>
  assistant: Settings
  investigator: Settings & ScheduleChange
  replay: ReplaySettings
  redact: RedactionSettings
  retention: RetentionSettings
  /** Where the user's own skills are. It need not exist. */
  skillsFolder: string
}

/** Reads the named file, or else `tracehound.yaml` in the working folder if there is one, and the rule files beside it. */
export function loadConfig(named: string | undefined): Config {
  const path = named ?? DEFAULT_CONFIG_FILE
  try {
    const given = named || existsSync(path) ? (parse(decodeText(readFileSync(path))) ?? {}) : {}
    const { rulesFolder = DEFAULT_RULES_FOLDER } = given
    const folder = isAbsolute(String(rulesFolder)) ? rulesFolder : join(dirname(path), String(rulesFolder))
    const config = parseConfig(given, given.rulesFolder || existsSync(folder) ? readRuleFiles(folder) : [])
    return { ...config, skillsFolder: resolve(dirname(path), config.skillsFolder) }
  } catch (error) {
    throw new UsageError(`Cannot use the config file ${path}:\n${(error as Error).message}\nSee docs/configuration.md.`)
  }
}

export function parseConfig(given: unknown, ruleFiles: RuleFile[] = []): Config {
  const schema = z.strictObject({
    prices: pricesSchema.nullish().transform((prices) => prices ?? {}),
    attributes: z.preprocess((keys) => keys ?? {}, identityKeysSchema),
    closeAfterSeconds: z.number().positive().default(300),
    rulesFolder: z.string().optional(),
    skillsFolder: z.string().default(DEFAULT_SKILLS_FOLDER),
    models: z.preprocess((models) => models ?? {}, modelsSchema),
    assistant: z.preprocess((settings) => settings ?? {}, assistantSchema),
    investigator: z.preprocess((settings) => settings ?? {}, investigatorSchema),
    replay: z.preprocess((settings) => settings ?? {}, replaySettingsSchema),
    retention: z.preprocess((settings) => settings ?? {}, retentionSchema),
    redact: z.preprocess((settings) => settings ?? {}, redactionSchema),
    alerts: targetsSchema.nullish().transform((targets) => targets ?? []),
    publicUrl: z
      .url({ protocol: /^https?$/ })
      .transform((url) => url.replace(/\/+$/, ''))
      .optional(),
    ...settingsShape([...BUILTIN_RULES, ...ruleFiles.map(({ id }) => ({ id, options: {} }))]),
  })
  const parsed = schema.safeParse(given, { error: listKnownKeys })
  if (!parsed.success) throw new Error(z.prettifyError(parsed.error))
  return { ...parsed.data, ruleFiles }
}

function listKnownKeys(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'unrecognized_keys' || !(issue.inst instanceof z.ZodObject)) return undefined
  return `Unknown key "${issue.keys.join('", "')}". The keys here are ${Object.keys(issue.inst.shape).join(', ')}`
}

function readRuleFiles(folder: string): RuleFile[] {
  const names = readdirSync(folder).filter((name) => /^[^.].*\.sql$/i.test(name))
  return names.sort().map((name) => {
    const rule = readRuleFile(join(folder, name))
    if (BUILTIN_RULES.some(({ id }) => id === rule.id))
      throw new Error(`${rule.path} has the name of a built-in rule. Rename it.`)
    return rule
  })
}

export function readRuleFile(path: string): RuleFile {
  return parseRuleFile(basename(path, extname(path)), path, decodeText(readFileSync(path)))
}

/** Fills in `${NAME}` in the alert targets from the environment. Only a server needs them, so only it asks. */
export function withSecrets(config: Config): Config {
  const alerts = config.alerts.map((target) => {
    const fill = (text: string): string =>
      text.replace(/\$\{(\w+)\}/g, (_, name: string) => {
        const value = process.env[name]
        if (!value) throw new UsageError(`The alert target ${target.name} needs the environment variable ${name}.`)
        return value
      })
    const url = fill(target.url)
    const problem = targetUrlSchema.safeParse(url).error?.issues[0]?.message
    if (problem) throw new UsageError(`The url of the alert target ${target.name} cannot be used: ${problem}.`)
    return target.type === 'webhook' ? { ...target, url, secret: fill(target.secret) } : { ...target, url }
  })
  return { ...config, alerts }
}
