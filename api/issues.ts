import { Hono } from 'hono'
import { z } from 'zod'
import { remedyFor } from '../collector/conventions/index.ts'
import { describeCoverage } from '../rules/coverage.ts'
import { reportOn } from '../rules/issues/report.ts'
import { MARKS } from '../store/finding.ts'
import { ISSUE_STATES, type Issue } from '../store/issues.ts'
import { found, parse, parseBody } from './errors.ts'
import type { Services } from './services.ts'
import type { IssueDetail, IssueList } from './types.ts'

const listQuery = z.object({
  project: z.string().optional(),
  state: z
    .string()
    .default('open,regressed')
    .transform((states) => (states === 'all' ? [...ISSUE_STATES] : states.split(',')))
    .pipe(z.array(z.enum(ISSUE_STATES))),
})

const coverageQuery = z.object({
  project: z.string().optional(),
  days: z.coerce.number().int().min(1).max(36_500).default(7),
})

const stateChange = z.strictObject({
  state: z.enum(['open', 'resolved', 'muted']),
  /** When the fix went live, if not just now. */
  since: z.iso
    .datetime({ offset: true })
    .or(z.iso.date())
    .transform(Date.parse)
    .refine((time) => time <= Date.now() + 60_000, 'it is in the future')
    .optional(),
})

export function issueRoutes({ telemetry: { issues, history }, rulebook }: Services): Hono {
  const find = async (id: string): Promise<Issue> =>
    found((await issues.list({ issueIds: [id.toLowerCase()] }))[0], 'issue')
  return new Hono()
    .get('/issues', async (c) => {
      const { project, state } = parse(
        listQuery,
        c.req.query(),
        'Give states as a list, such as open,regressed, or give all.',
      )
      const all = await issues.list({ project })
      const counts = Object.fromEntries(
        ISSUE_STATES.map((name) => [name, all.filter((issue) => issue.state === name).length]),
      )
      return c.json({
        issues: all.filter((issue) => state.includes(issue.state)),
        counts: counts as IssueList['counts'],
        totals: await issues.totals(project),
      } satisfies IssueList)
    })
    .get('/issues/:id', async (c) => {
      const issue = await find(c.req.param('id'))
      const { summary = '', advice = '' } =
        rulebook.current().entries.find(({ rule }) => rule.id === issue.rule)?.rule ?? {}
      return c.json({ ...(await reportOn(issue, issues)), summary, advice } satisfies IssueDetail)
    })
    .put('/issues/:id/state', async (c) => {
      const { state, since } = await parseBody(c, stateChange, '{"state": "resolved", "since": "2026-12-01T09:00:00Z"}')
      const { issueId } = await find(c.req.param('id'))
      await issues.setState(issueId, state, since ?? Date.now())
      return c.json(await find(issueId))
    })
    .put('/findings/:id/mark', async (c) => {
      const { mark } = await parseBody(c, z.strictObject({ mark: z.enum(MARKS).nullable() }), '{"mark": "wrong"}')
      return c.json(found((await issues.mark(c.req.param('id').toLowerCase(), mark)) ? { mark } : null, 'finding'))
    })
    .get('/coverage', async (c) => {
      const query = parse(coverageQuery, c.req.query(), 'Try /api/coverage?project=NAME&days=7')
      return c.json(describeCoverage(await history.gaps(query), rulebook.current(), remedyFor))
    })
}
