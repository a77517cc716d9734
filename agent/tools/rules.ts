import { z } from 'zod'
import { describeRules } from '../../rules/catalogue.ts'
import type { Rulebook } from '../../rules/rulebook.ts'
import type { Issues, RuleTally } from '../../store/issues.ts'
import type { Telemetry } from '../../store/telemetry.ts'
import { defineTool, type Tool, ToolError } from '../harness/tool.ts'
import { percent, tidy } from './numbers.ts'
import { chooseProject, projectInput, projectsIn, scopeOf } from './project.ts'

export function rulesTool({ issues, reads }: Telemetry, rulebook: Rulebook): Tool {
  return defineTool({
    name: 'rules',
    description: "Lists the rules, with their findings and people's marks. With an id: its advice, thresholds and SQL.",
    input: z.object({ rule_id: z.string().optional(), project: projectInput }),
    async run({ rule_id, project: given }, context) {
      const project = await chooseProject(reads, given, context)
      const all = describeRules(rulebook, await talliesOf(issues, await projectsIn(reads, project)), project)
      const chosen = rule_id ? all.filter(({ id }) => id === rule_id.trim().toLowerCase()) : all
      if (chosen.length === 0)
        throw new ToolError(`there is no rule ${rule_id}`, `The rules are ${all.map(({ id }) => id).join(', ')}.`)
      const rules = chosen.map(({ marks, ...rule }) => ({
        rule_id: rule.id,
        finds: rule.summary,
        source: rule.source,
        off: !rule.enabled || undefined,
        findings: rule.findings,
        marked: rule.precision === null ? undefined : { ...marks, right_percent: percent(rule.precision, 1) },
        failure: rule.failure?.error,
        ...(rule_id && {
          severity: rule.severity,
          advice: rule.advice,
          options: rule.options.map((option) => ({
            name: option.name,
            description: option.description,
            [`default${unitOf(option.name)}`]: option.default,
            [`value${unitOf(option.name)}`]: option.value,
          })),
          narrower_settings: [...rule.presets, ...rule.configured, ...rule.tunings].map(({ options, ...target }) => ({
            ...target,
            options: Object.entries(options).map(([name, value]) => ({ name, [`value${unitOf(name)}`]: value })),
          })),
          sql: rule.custom?.sql,
        }),
      }))
      return { value: tidy({ ...scopeOf(project), rules }) }
    },
  })
}

const UNITS = { Seconds: '_s', Ms: '_ms', Usd: '_usd', Share: '_share', Tokens: '_tokens' }

/** An option's name ends in its unit, which the check of figures looks for in the key of the number itself. */
function unitOf(option: string): string {
  return Object.entries(UNITS).find(([ending]) => option.endsWith(ending))?.[1] ?? ''
}

async function talliesOf(issues: Issues, projects: string[]): Promise<RuleTally[]> {
  const sums = new Map<string, RuleTally>()
  for (const project of projects) {
    for (const { rule, ...more } of await issues.tallies(project)) {
      const { findings = 0, right = 0, wrong = 0 } = sums.get(rule) ?? {}
      sums.set(rule, { rule, findings: findings + more.findings, right: right + more.right, wrong: wrong + more.wrong })
    }
  }
  return [...sums.values()]
}
