import { z } from 'zod'
import type { Severity } from '../store/finding.ts'
import type { RuleTally } from '../store/issues.ts'
import type { CustomRule } from './custom/definition.ts'
import { PRESETS } from './presets.ts'
import type { Rule } from './rule.ts'
import type { Rulebook, RuleEntry, RuleFailure, RuleTuning } from './rulebook.ts'
import type { Override } from './settings.ts'

/** A rule as people see it. */
export interface RuleInfo {
  id: string
  summary: string
  advice: string
  source: RuleEntry['source']
  /** Only for the user's own rules. Those from files have a path. */
  custom: (CustomRule & { path?: string | undefined }) | null
  /** These, and each option's value, hold for the project that was asked about, short of narrower settings. */
  enabled: boolean
  severity: Severity
  options: OptionInfo[]
  /** Built-in settings for our own agents. */
  presets: RuleTuning[]
  /** Settings from the config file, which the web app cannot change, and those saved from the web app. */
  configured: RuleTuning[]
  tunings: RuleTuning[]
  findings: number
  marks: { right: number; wrong: number }
  /** The share of its marked findings that were marked right. */
  precision: number | null
  failure: RuleFailure | null
}

export interface OptionInfo {
  name: string
  description: string
  default: number
  value: number
}

export function describeRules(rulebook: Rulebook, tallies: RuleTally[], project = ''): RuleInfo[] {
  const { entries, resolve, config } = rulebook.current()
  return entries.map(({ rule, source, custom }) => {
    const { enabled, severity = rule.severity, ...values } = resolve(rule, { project })
    const { findings = 0, right = 0, wrong = 0 } = tallies.find((tally) => tally.rule === rule.id) ?? {}
    return {
      id: rule.id,
      summary: rule.summary,
      advice: rule.advice,
      source,
      custom: custom ?? null,
      enabled,
      severity,
      options: describeOptions(rule).map((option) => ({ ...option, value: values[option.name] as number })),
      presets: tuningsIn(PRESETS, rule),
      configured: tuningsIn([{ rules: config.rules }, ...config.overrides], rule),
      tunings: rulebook.tuningsOf(rule.id),
      findings,
      marks: { right, wrong },
      precision: right + wrong > 0 ? right / (right + wrong) : null,
      failure: rulebook.failureOf(rule.id),
    }
  })
}

function tuningsIn(overrides: Override[], { id }: Rule): RuleTuning[] {
  return overrides.flatMap(({ rules, ...target }) => {
    const options = rules[id]
    return options ? { ...target, options } : []
  })
}

export interface Inherited {
  enabled: boolean
  severity: Severity | null
  values: Record<string, number>
}

/** What holds in a scope short of its own saved tuning. */
export function inheritedIn(rulebook: Rulebook, rule: Rule, scope: Omit<RuleTuning, 'options'>): Inherited {
  const others = rulebook
    .tuningsOf(rule.id)
    .filter(({ project, agent, tool }) => project !== scope.project || agent !== scope.agent || tool !== scope.tool)
  const { resolve } = rulebook.draft(rule.id, others)
  const { enabled, severity = null, ...values } = resolve(rule, { ...scope, project: scope.project ?? '' })
  return { enabled, severity, values: values as Record<string, number> }
}

export function describeOptions({ options }: Rule): Omit<OptionInfo, 'value'>[] {
  return Object.entries(options).map(([name, schema]) => ({
    name,
    description: z.globalRegistry.get(schema)?.description ?? '',
    default: z.parse(schema, undefined) as number,
  }))
}
