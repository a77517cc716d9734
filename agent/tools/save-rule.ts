import { z } from 'zod'
import { backtest } from '../../rules/custom/backtest.ts'
import { customRuleSchema, ruleIdSchema, UNSEEN } from '../../rules/custom/definition.ts'
import type { Rulebook } from '../../rules/rulebook.ts'
import type { Telemetry } from '../../store/telemetry.ts'
import { definePlannedTool } from '../harness/planned-tool.ts'
import { type Tool, ToolError } from '../harness/tool.ts'
import { asToolError } from './query.ts'

const input = z.object({ rule_id: ruleIdSchema, ...customRuleSchema.omit({ enabled: true, dialect: true }).shape })

export function saveRule(telemetry: Telemetry, rulebook: Rulebook): Tool {
  function savedAs(id: string): string | undefined {
    const entry = rulebook.current().entries.find(({ rule }) => rule.id === id)
    if (entry && entry.source !== 'saved')
      throw new ToolError(
        `${id} is ${entry.source === 'builtin' ? 'a built-in rule' : 'kept in a file'}`,
        'Choose another rule_id.',
      )
    return entry && JSON.stringify(entry.custom)
  }

  return definePlannedTool({
    name: 'save_rule',
    description: 'Saves a rule and switches it on for every project, once the person approves.',
    input,
    async propose({ rule_id, title, severity, advice, sql }) {
      if (UNSEEN.test(`${title}${advice}${sql}`))
        throw new ToolError('the rule holds a control character', 'Leave it out, or write it in SQL with chr().')
      const replaced = savedAs(rule_id)
      await backtest(telemetry, { sql, turns: 0 }).catch(asToolError)
      const action = [
        `${replaced ? 'Replace the saved rule' : 'Save the new rule'} ${rule_id}, and run it on all projects' stored and future turns`,
        title && `Title: ${title}`,
        `Severity: ${severity}`,
        advice && `Advice: ${advice}`,
        `\n${sql}`,
      ]
        .filter(Boolean)
        .join('\n')
      return { action, plan: { replaced } }
    },
    async run(plan, { rule_id: id, ...rule }) {
      const replaced = savedAs(id)
      if (replaced !== plan.replaced)
        throw new ToolError(
          `${id} changed while the person decided, so nothing was saved`,
          'Read it with rules, then call save_rule again.',
        )
      await rulebook.save({ ...rule, id, enabled: true })
      return {
        value: {
          rule_id: id,
          saved: true,
          replaced: Boolean(replaced),
          note: `Stored turns are now being scanned with it. Its page is /rules/${id}.`,
        },
      }
    },
  })
}
