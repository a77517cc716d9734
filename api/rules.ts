import { z } from 'zod'
import { describeRules, inheritedIn } from '../rules/catalogue.ts'
import { backtest } from '../rules/custom/backtest.ts'
import { type CustomRule, dialectProblem, ruleIdSchema } from '../rules/custom/definition.ts'
import type { Rule } from '../rules/rule.ts'
import type { RuleEntry, RuleTuning } from '../rules/rulebook.ts'
import { tuningSchema } from '../rules/settings.ts'
import type { RULE_ENDPOINTS } from './contract/rules.ts'
import type { Handlers } from './endpoint.ts'
import { found, parse, RequestError } from './errors.ts'
import type { Services } from './services.ts'
import type { RuleList } from './types.ts'

export function ruleHandlers({ telemetry, rulebook, engine, preview }: Services): Handlers<typeof RULE_ENDPOINTS> {
  const entryOf = (id: string): RuleEntry | undefined => rulebook.current().entries.find(({ rule }) => rule.id === id)
  const list = async (project?: string): Promise<RuleList> => ({
    rules: describeRules(rulebook, await telemetry.issues.tallies(project), project),
    rescan: await engine.rescan(),
  })

  function requireSaved(entry: RuleEntry | undefined): void {
    if (!entry || entry.source === 'saved') return
    const { id } = entry.rule
    throw entry.custom
      ? new RequestError(409, `${id} is kept in a file`, `Edit ${entry.custom.path}, or choose another id.`)
      : new RequestError(
          409,
          `${id} is a built-in rule`,
          'It can be tuned or switched off. For a rule of your own, choose another id.',
        )
  }

  function requireDialect(rule: Pick<CustomRule, 'dialect'>): void {
    const { dialect } = telemetry.sql
    const problem = rule.dialect && dialectProblem(rule, dialect)
    if (problem)
      throw new RequestError(
        400,
        problem,
        `Rewrite it, and give it the dialect ${dialect}. A file begins with "-- dialect: ${dialect}".`,
      )
  }

  return {
    'GET /api/rules': ({ query }) => list(query.project),
    'GET /api/rule-scopes': ({ query }) => telemetry.history.names(query.project),
    'GET /api/rules/{ruleId}/inherited': async ({ params, query }) =>
      inheritedIn(rulebook, found(entryOf(params.ruleId), 'rule').rule, query),
    'POST /api/rules/{ruleId}/preview'({ params, body, signal }) {
      const { rule } = found(entryOf(params.ruleId), 'rule')
      const draft = rulebook.draft(rule.id, checkTunings(rule, body))
      return preview({ ruleId: rule.id, draft, project: body.project, turns: body.turns, signal })
    },
    'POST /api/rules/test'({ body }) {
      requireDialect(body)
      return backtest(telemetry, body)
    },
    async 'PUT /api/rules/{ruleId}'({ params, body }) {
      const id = parse(ruleIdSchema, params.ruleId, 'Such as refund-without-order.')
      requireSaved(entryOf(id))
      requireDialect(body)
      await backtest(telemetry, { sql: body.sql, turns: 0 })
      await rulebook.save({ ...body, id })
      return list()
    },
    async 'DELETE /api/rules/{ruleId}'({ params }) {
      const entry = found(entryOf(params.ruleId), 'rule')
      requireSaved(entry)
      await rulebook.remove(entry.rule.id)
      return list()
    },
    async 'PUT /api/rules/{ruleId}/tunings'({ params, body }) {
      const { rule } = found(entryOf(params.ruleId), 'rule')
      await rulebook.tune(rule.id, checkTunings(rule, body))
      return list()
    },
  }
}

function checkTunings(rule: Rule, body: unknown): RuleTuning[] {
  const schema = z.object({ tunings: z.array(z.looseObject({ options: tuningSchema(rule) })) })
  return parse(schema, body, 'GET /api/rules lists the options of each rule.').tunings
}
