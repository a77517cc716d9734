import { Hono } from 'hono'
import { z } from 'zod'
import { describeRules } from '../rules/catalogue.ts'
import { backtest } from '../rules/custom/backtest.ts'
import { customRuleSchema, ruleIdSchema } from '../rules/custom/definition.ts'
import type { RuleEntry } from '../rules/rulebook.ts'
import { NARROWING, tuningSchema } from '../rules/settings.ts'
import { found, parse, parseBody, RequestError } from './errors.ts'
import type { Services } from './services.ts'
import type { AlertStatus, RuleList } from './types.ts'

const SQL_EXAMPLE = `"sql": "SELECT turn_id, [span_id] AS span_ids, error AS message, tool AS group_by FROM tool_calls WHERE failed"`

const backtestSchema = z.strictObject({
  sql: z.string(),
  project: z.string().optional(),
  turns: z.int().min(1).max(100_000).default(10_000),
})

export function ruleRoutes({ telemetry, rulebook, engine, outbox, alertTargets }: Services): Hono {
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

  return new Hono()
    .get('/rules', async (c) => c.json(await list(c.req.query('project'))))
    .post('/rules/test', async (c) =>
      c.json(await backtest(telemetry, await parseBody(c, backtestSchema, `{${SQL_EXAMPLE}}`))),
    )
    .put('/rules/:id', async (c) => {
      const id = parse(ruleIdSchema, c.req.param('id'), 'Such as refund-without-order.')
      requireSaved(entryOf(id))
      const rule = await parseBody(c, customRuleSchema, `{"title": "A tool fails", ${SQL_EXAMPLE}}`)
      await backtest(telemetry, { sql: rule.sql, turns: 0 })
      await rulebook.save({ ...rule, id })
      return c.json(await list())
    })
    .delete('/rules/:id', async (c) => {
      const entry = found(entryOf(c.req.param('id')), 'rule')
      requireSaved(entry)
      await rulebook.remove(entry.rule.id)
      return c.json(await list())
    })
    .put('/rules/:id/tunings', async (c) => {
      const { rule } = found(entryOf(c.req.param('id')), 'rule')
      const schema = z.strictObject({
        tunings: z.array(z.strictObject({ ...NARROWING, options: tuningSchema(rule) })).max(500),
      })
      const { tunings } = await parseBody(c, schema, '{"tunings": [{"tool": "search", "options": {"enabled": false}}]}')
      await rulebook.tune(rule.id, tunings)
      return c.json(await list())
    })
    .get('/alerts', (c) => {
      // A target's URL and secret stay on the server.
      const targets = alertTargets().map(({ name, type, project = null, minSeverity, events }) => ({
        name,
        type,
        project,
        minSeverity,
        events,
      }))
      return c.json({ targets, deliveries: outbox.deliveries().slice(0, 50) } satisfies AlertStatus)
    })
    .post('/alerts/test', async (c) => c.json(await outbox.test()))
}
