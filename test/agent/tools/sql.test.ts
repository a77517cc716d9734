import { afterAll, describe, expect, it } from 'vitest'
import { openTools } from './shop.ts'

const tools = await openTools()
afterAll(tools.close)

describe('run_sql', () => {
  it('gives rounded rows with their count, and a table', async () => {
    const sql = 'SELECT count(*) AS turns, 1 / 3 AS third, 123456789.25 AS large FROM turns'
    expect(await tools.run('run_sql', { sql })).toMatchObject({
      value: { row_count: 1, truncated: false, rows: [[60, 0.3333333, 123456789]] },
      view: { type: 'table', sql, columns: ['turns', 'third', 'large'], rowCount: 1 },
    })
  })

  it('says when there are no rows, and when there are more', async () => {
    expect((await tools.value('run_sql', { sql: "FROM turns WHERE project = 'Shop'" })).note).toMatch(/No rows.*schema/)
    const { value, view } = await tools.run('run_sql', { sql: 'FROM range(20000)' })
    expect(value).toMatchObject({ row_count: 10_000, truncated: true, note: expect.stringContaining('no total') })
    expect(view.rows).toHaveLength(50)
  })

  it('keeps the table small, and the value whole', async () => {
    const { value, view } = await tools.run('run_sql', {
      sql: "SELECT repeat('語', 5000) AS a, [repeat('b', 5000)] AS b FROM range(60)",
    })
    expect(JSON.stringify(value).length).toBeGreaterThan(600_000)
    expect(Buffer.byteLength(JSON.stringify(view))).toBeLessThan(31_000)
    expect(view).toMatchObject({
      rowCount: 60,
      rows: expect.arrayContaining([[`${'語'.repeat(300)}…`, expect.any(String)]]),
    })
  })

  it("passes on the door's hint", async () => {
    expect(await tools.refusal('run_sql', { sql: 'SELECT latency FROM turns' })).toContain('Try `duration_ms`')
    expect(await tools.refusal('run_sql', { sql: 'DELETE FROM turns' })).toContain('SELECT')
  })
})

describe('chart', () => {
  const sql =
    'SELECT start_time::DATE AS day, tool, count(*) AS calls, 1 AS one FROM tool_calls GROUP BY ALL ORDER BY ALL'
  const drawing = { sql, title: 'Calls', kind: 'bar', x: 'Day', y: 'calls', split_by: 'tool' }

  it('keeps only the columns that it draws', async () => {
    const { value, view } = await tools.run('chart', drawing)
    expect(view).toMatchObject({
      type: 'chart',
      x: 'day',
      y: ['calls'],
      splitBy: 'tool',
      columns: ['day', 'calls', 'tool'],
    })
    expect(view.rows[0]).toEqual(['2026-12-01', 30, 'lookup'])
    expect(value.row_count).toBe(5)
  })

  it.each([
    [{ x: 'date' }, 'Its columns are day, tool, calls, one'],
    [{ y: ['tool'] }, 'tool is not numeric'],
    [{ y: ['calls', 'one'] }, 'split_by takes one y'],
    [{ split_by: null }, 'several rows have the same day'],
    [{ sql: `FROM (${sql}) WHERE false` }, 'no rows'],
    [{ sql: 'SELECT range AS day, 1 AS calls, 1 AS tool FROM range(501)' }, 'too many to draw'],
    [{ sql: 'SELECT 1 AS day, 1 AS calls, range AS tool FROM range(9)' }, 'up to 8 series'],
  ])('refuses %j', async (change, problem) => {
    expect(await tools.refusal('chart', { ...drawing, ...change })).toContain(problem)
  })
})

describe('set_issue_state', () => {
  it('names the issue in its approval, and changes it only when run', async () => {
    const [{ issueId, title }] = await tools.telemetry.issues.list({})
    const change = tools.prepare('set_issue_state', { issue_id: issueId.toUpperCase(), state: 'muted' })
    expect(await change.approval()).toBe(`Mute the issue "${title}" (${issueId}) in shop`)
    expect(await tools.telemetry.issues.list({ states: ['muted'] })).toEqual([])
    expect((await change.run()).value).toEqual({ issue_id: issueId, title, was: 'open', state: 'muted' })
  })

  it('asks for no approval of an issue that does not exist', async () => {
    await expect(tools.prepare('set_issue_state', { issue_id: 'abc', state: 'muted' }).approval()).rejects.toThrow(
      'no issue abc',
    )
  })
})
