import { z } from 'zod'
import { describeRules } from '../../rules/catalogue.ts'
import type { Rulebook } from '../../rules/rulebook.ts'
import type { Telemetry } from '../../store/telemetry.ts'
import { defineTool, type Tool, ToolError } from '../harness/tool.ts'
import { percent, tidy } from './numbers.ts'
import { chooseProject, projectInput } from './project.ts'

export function rulesTool({ issues, reads }: Telemetry, rulebook: Rulebook): Tool {
  return defineTool({
    name: 'rules',
    description: "Lists the rules, with their findings and people's marks. With an id: its advice, thresholds and SQL.",
    input: z.object({ rule_id: z.string().optional(), project: projectInput }),
    async run({ rule_id, project: given }, context) {
      const project = await chooseProject(reads, given, context)
      const all = describeRules(rulebook, await issues.tallies(project), project)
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
          options: rule.options,
          narrower_settings: [...rule.configured, ...rule.tunings],
          sql: rule.custom?.sql,
        }),
      }))
      return { value: tidy({ project: project ?? '*', rules }) }
    },
  })
}
