import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest'
import { DAY, HOUR } from '../../store/buckets.ts'
import { openDatabase } from '../../store/duckdb/database.ts'
import { createIssues } from '../../store/duckdb/issues.ts'
import { TELEMETRY_MIGRATIONS } from '../../store/duckdb/migrations.ts'
import { createOverview } from '../../store/duckdb/overview.ts'
import { select } from '../../store/duckdb/rows.ts'
import { createSessions } from '../../store/duckdb/sessions.ts'
import { createSummaries } from '../../store/duckdb/summaries/upkeep.ts'
import { CREATE_VIEWS } from '../../store/duckdb/views.ts'
import { MOST_TURNS_RANKED } from '../../store/overview.ts'
import { T0 } from '../support/traces.ts'

let database, summaries, overview, sessions, issues
const sql = (statement) => database.connect((connection) => select(connection, statement))

/** Derives the turns of these numbers as a batch does: one every 7 s, each with a tool call, and every 50th with a finding. */
async function derive(from, to, { session = "'s' || (n // 500 * 100 + n % 100)", lateMs = 0 } = {}) {
  const numbered = `(
    SELECT range AS n, md5(n::VARCHAR) AS turn_id, 'shop' AS project, (SELECT revision FROM internal.progress) AS revision,
      epoch_ms(${T0 + lateMs} + n * 7000) AS start_time, pow(1.001, n * 7919 % 9000) AS duration_ms FROM range(${from}, ${to}))`
  await remove(`turn_id IN (SELECT turn_id FROM ${numbered})`)
  await sql(`
    UPDATE internal.progress SET revision = revision + 1, scanned_revision = revision + 1;
    INSERT INTO internal.turns BY NAME
    SELECT * EXCLUDE (n), ${session} AS session_id, 'u' || n % 7 AS user_id, n AS input_tokens, '' AS recipe, start_time AS received_at,
      true AS live, 'turn' AS name, true AS is_agent, true AS closed, 2 AS span_count, 0 AS model_calls, 1 AS tool_calls,
      0 AS failed_tool_calls, true AS has_root, true AS offers_tools, false AS dropped_attributes, [] AS traits FROM ${numbered};
    INSERT INTO internal.tool_calls BY NAME
    SELECT * EXCLUDE (n), 'c' AS call_id, 's' AS span_id, 0 AS position, 't' || n % 3 AS tool, n % 11 = 0 AS failed, 'span' AS source FROM ${numbered};
    INSERT INTO internal.findings BY NAME
    SELECT project, turn_id, turn_id AS finding_id, 'i' || n % 4 AS issue_id, 'rule' AS rule, 'high' AS severity, '' AS title, '' AS message,
      [] AS span_ids, [] AS call_ids FROM ${numbered} WHERE n % 50 = 0`)
}

async function remove(condition) {
  for (const table of ['findings', 'tool_calls', 'turns'])
    await sql(`DELETE FROM internal.${table} WHERE turn_id IN (SELECT turn_id FROM internal.turns WHERE ${condition})`)
}

/** The periods' ends cut through slices, and through sessions. */
async function expectAsViews() {
  const periods = [0, 1, 2].map((index) => ({
    from: T0 + 1234 + index * 7.1 * HOUR,
    to: T0 + 1234 + (index + 1) * 7.1 * HOUR,
  }))
  const within = ({ from, to }) => `start_time >= epoch_ms(${from}) AND start_time < epoch_ms(${to})`
  const flagged = 'count_if(turn_id IN (SELECT turn_id FROM findings)) AS flagged_turns'
  for (const figures of await overview.figures('shop', periods)) {
    const [expected] = await sql(`
      SELECT count(*) AS turns, count(DISTINCT session_id) AS sessions, sum(input_tokens) AS input_tokens, ${flagged}
      FROM turns WHERE ${within(figures)}`)
    expect(figures).toMatchObject(expected)
  }
  expect((await overview.tools({ project: undefined, ...periods[0] }, 10)).rows).toMatchObject(
    await sql(`
      SELECT tool AS name, count(*) AS calls, count_if(failed) AS failed_calls, ${flagged}, median(duration_ms) AS p50_ms
      FROM tool_calls WHERE ${within(periods[0])} GROUP BY tool ORDER BY calls DESC, tool`),
  )
  expect([await overview.extent({ project: 'shop', ...periods[0] })]).toEqual(
    await sql(`SELECT min(start_time) AS first, max(start_time) AS last FROM turns WHERE ${within(periods[0])}`),
  )
  expect(await issues.list({})).toEqual(await sql('FROM issues ORDER BY impact DESC, issue_id'))
  const page = await sessions.list({ sort: 'longest', limit: 5 })
  expect([page]).toMatchObject(await sql('SELECT count(*) AS total, count_if(findings > 0) AS flagged FROM sessions'))
  expect(page.sessions).toMatchObject(await sql('SELECT turns FROM sessions ORDER BY turns DESC LIMIT 5'))
}

beforeEach(async () => {
  database = await openDatabase(':memory:', TELEMETRY_MIGRATIONS, CREATE_VIEWS)
  summaries = createSummaries(database.connect)
  overview = createOverview(summaries)
  sessions = createSessions(database.connect, summaries)
  issues = createIssues(database.connect, summaries)
  await derive(0, 12_000)
})
afterEach(() => database.close())

test('summaries agree with the views as turns come, move to another session and time, and are deleted', async () => {
  await expectAsViews()
  await derive(12_000, 12_100, { session: "'s3'" })
  await expectAsViews()
  await derive(100, 700, { session: "'moved'", lateMs: 9 * HOUR })
  await expectAsViews()
  await remove("user_id = 'u3' OR session_id = 'moved'")
  await expectAsViews()
  // As many come as go, so the number of all turns does not tell.
  await remove(`turn_id = md5('50')`)
  await derive(13_000, 13_001)
  await expectAsViews()
})

test('the percentiles of many turns are estimates within 4%, and those of few are exact', async () => {
  const exact = async ({ to }) =>
    (
      await sql(
        `SELECT quantile_cont(duration_ms, [0.5, 0.95, 0.99]) AS all FROM turns WHERE start_time < epoch_ms(${to})`,
      )
    )[0].all
  const [many] = await overview.figures(undefined, [{ from: T0, to: T0 + DAY }])
  expect(many.turns).toBeGreaterThan(MOST_TURNS_RANKED)
  for (const [index, value] of (await exact(many)).entries())
    expect(Math.abs([many.p50Ms, many.p95Ms, many.p99Ms][index] / value - 1)).toBeLessThan(0.04)
  const [few] = await overview.figures(undefined, [{ from: T0, to: T0 + HOUR }])
  expect([few.p50Ms, few.p95Ms, few.p99Ms]).toEqual(await exact(few))
})

test('an answer is not reused after a person has decided something', async () => {
  const flagged = async () => (await overview.figures(undefined, [{ from: T0, to: T0 + DAY }]))[0].flaggedTurns
  expect([await flagged(), await flagged()]).toEqual([240, 240])
  await issues.setState({ issueId: 'i0', project: 'shop' }, 'muted', T0)
  expect(await flagged()).toBe(120)
  await issues.mark((await sql("SELECT md5('50') AS id"))[0].id, 'wrong')
  expect(await flagged()).toBe(119)
})

test('pages may be behind while turns are pending without a pause, and not after one', async () => {
  const turns = async () => (await overview.figures(undefined, [{ from: T0, to: T0 + 2 * DAY }]))[0].turns
  const beginBatch = () => sql('UPDATE internal.progress SET scanned_revision = revision - 1')
  vi.useFakeTimers({ toFake: ['performance'] })
  onTestFinished(() => void vi.useRealTimers())
  vi.advanceTimersByTime(1)
  expect(await turns()).toBe(12_000)
  await derive(12_000, 12_001).then(beginBatch)
  expect(await turns()).toBe(12_000)
  vi.advanceTimersByTime(5000)
  expect(await turns()).toBe(12_001)
  await derive(12_001, 12_002).then(beginBatch)
  summaries.catchUp(0)
  expect(await turns()).toBe(12_002)
})
