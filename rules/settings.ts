import { z } from 'zod'
import { SEVERITIES, type Severity } from '../store/finding.ts'
import type { OptionsOf, Rule, Target } from './rule.ts'

/** What every rule has, besides its own options. */
interface Switches {
  enabled: boolean
  severity?: Severity | undefined
}

/** By rule id: only the options that differ. */
export type Tuning = Record<string, Record<string, unknown> | undefined>

export interface Override {
  project?: string | undefined
  agent?: string | undefined
  tool?: string | undefined
  rules: Tuning
}

export interface RuleSettings {
  rules: Tuning
  overrides: Override[]
}

// YAML reads a name such as 2024 as a number.
const name = z.union([z.string().min(1), z.number().transform(String)]).optional()
const NARROWING: Record<'project' | 'agent' | 'tool', typeof name> = { project: name, agent: name, tool: name }

/** Any of a rule's options, without their defaults: what is left out stays as the wider setting has it. */
export function tuningSchema(rule: Pick<Rule, 'options'>): z.ZodType<Record<string, unknown>> {
  const own = Object.entries(rule.options).map(([key, option]) => [key, (option as z.ZodDefault).unwrap()])
  return z.strictObject({ enabled: z.boolean(), severity: z.enum(SEVERITIES), ...Object.fromEntries(own) }).partial()
}

/** The fields of `RuleSettings`, for the given rules. Unknown rules and options are errors. */
export function settingsShape(rules: Pick<Rule, 'id' | 'options'>[]): {
  [Key in keyof RuleSettings]: z.ZodType<RuleSettings[Key]>
} {
  const tuning = z.strictObject(
    Object.fromEntries(rules.map((rule) => [rule.id, tuningSchema(rule).optional()])),
  ) as z.ZodType<Tuning>
  return {
    rules: tuning.nullish().transform((given) => given ?? {}),
    overrides: z
      .array(z.strictObject({ ...NARROWING, rules: tuning }))
      .nullish()
      .transform((given) => given ?? []),
  }
}

export type Resolve = <Shape extends z.ZodRawShape>(
  rule: Pick<Rule<Shape>, 'id' | 'options' | 'enabled'>,
  target: Target & { project: string },
) => OptionsOf<Shape> & Switches

/** The narrower override wins: a tool's over an agent's over a project's. Among equals, the later one. */
export function createResolver({ rules, overrides }: RuleSettings): Resolve {
  const narrowness = ({ project, agent, tool }: Override): number =>
    (tool ? 4 : 0) + (agent ? 2 : 0) + (project ? 1 : 0)
  const ordered = overrides.toSorted((a, b) => narrowness(a) - narrowness(b))
  const general = new Map<string, object>()

  return (rule, target) => {
    const base = general.get(rule.id) ?? {
      enabled: rule.enabled ?? true,
      ...z.object(rule.options).parse({}),
      ...rules[rule.id],
    }
    general.set(rule.id, base)
    let resolved = base
    for (const { project, agent, tool, rules: tuning } of ordered) {
      const applies = matches(project, target.project) && matches(agent, target.agent) && matches(tool, target.tool)
      if (applies && tuning[rule.id]) resolved = { ...resolved, ...tuning[rule.id] }
    }
    return resolved as never
  }
}

/** A name may end in `*`. */
function matches(pattern: string | undefined, name: string | null | undefined): boolean {
  return (
    pattern === undefined ||
    pattern === name ||
    (pattern.endsWith('*') && Boolean(name?.startsWith(pattern.slice(0, -1))))
  )
}
