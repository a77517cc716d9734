import { afterAll, describe, expect, it } from 'vitest'
import { agentTurn, call, fail, request, say, times } from '../../support/traces.ts'
import { openTools } from './shop.ts'

const loop = (tool) => times(8, () => call(tool, {}, 'nothing'))
/** Each side has 30 sessions of 4 turns. On the later side, the first turn of 9 sessions loops, and 2 turns of one fail. */
const turns = times(240, (n) => {
  const [side, session, place] = [Math.floor(n / 120), Math.floor(n / 4) % 30, n % 4]
  const steps = [
    ...times((session % 7) + side * (session % 3), (k) => call(`step-${k}`, {}, 'ok')),
    ...(side && session === 20 && place < 2 ? [fail('refund', {}, 'card expired')] : []),
  ]
  const looping = side && session < 9 && place === 0 ? loop('search') : []
  return agentTurn([...steps, ...looping, say('Done.')], {
    trace: n + 1,
    start: n * 60_000,
    session: `${side}-${session}`,
  })
})
const other = (trace, tool) => agentTurn([...loop(tool), say('Done.')], { trace, start: trace * 60_000 })
const tools = await openTools([
  request(turns),
  request(other(300, 'search'), { 'service.name': 'desk' }),
  request(other(301, 'own_tool'), { 'service.name': 'tracehound', 'own.key': 'x' }),
])
afterAll(tools.close)
const sides = { before: "session_id LIKE '0-%'", after: "session_id LIKE '1-%'" }

describe('compare', () => {
  it('counts the affected sessions, however few of their turns are struck', async () => {
    const value = await tools.value('compare', sides)
    expect(value.with_failed_tool_calls).toMatchObject({ turns: [0, 2], sessions: [0, 1], p_value: 1 })
    expect(value.issues[0]).toMatchObject({
      turns: [0, 9],
      sessions: [0, 9],
      sessions_percent: [0, 30],
      beyond_chance: true,
    })
    // Twice C(30, 9) / C(60, 9), for each issue compared.
    expect(value.issues[0].p_value).toBe(Number((0.0019358 * value.issues.length).toPrecision(2)))
  })

  it("ranks the sessions' means, with ties", async () => {
    // Counted pair by pair, U is 621.5 of 900, so p is 0.01084. There are 8 comparisons.
    expect((await tools.value('compare', sides)).per_turn.tool_calls.p_value).toBe(0.087)
  })
})

describe('our own project', () => {
  const ALL_TURNS = "SELECT turn_id, [] AS span_ids, 'Any' AS message, 'all' AS group_by FROM turns"
  const loops = ({ rules }) => rules.find(({ rule_id }) => rule_id === 'tool-loop').findings

  it.each([
    ['issues', {}, (value) => value.open_and_regressed.all_turns, 241],
    ['issues', {}, (value) => value.by_impact.filter(({ rule }) => rule === 'tool-loop').length, 2],
    ['latency_breakdown', {}, (value) => value.turns, 241],
    ['schema', { view: 'turns' }, (value) => value.row_count, 241],
    ['schema', {}, (value) => value.projects.length - (value.left_out ? 0 : 2), 2],
    ['rules', {}, loops, 10],
    ['test_rule', { sql: ALL_TURNS }, (value) => value.turns_checked, 241],
  ])('is left out of %s %j unless it is named', async (tool, input, count, expected) => {
    for (const project of [undefined, '*']) {
      const { left_out, ...value } = await tools.value(tool, { ...input, project })
      expect([left_out, count({ left_out, ...value })]).toEqual(['tracehound', expected])
      expect(JSON.stringify(value)).not.toMatch(/tracehound|own_tool/)
    }
    expect(count(await tools.value(tool, { ...input, project: 'tracehound' }))).toBe(1)
  })

  it('is left out of comparisons and of the sample of spans', async () => {
    const value = await tools.value('compare', { before: sides.before, after: `NOT ${sides.before}` })
    expect(value).toMatchObject({ left_out: 'tracehound', turns: [120, 121] })
    expect(JSON.stringify(await tools.value('schema', { view: 'spans' }))).not.toContain('own.key')
  })
})

it("a threshold's unit is in its own key", async () => {
  const optionsOf = async (rule_id) => (await tools.value('rules', { rule_id })).rules[0].options
  expect((await optionsOf('slow-turn'))[0]).toMatchObject({ name: 'limitSeconds', value_s: 60, default_s: 60 })
  expect((await optionsOf('cost-outlier'))[0]).toMatchObject({ name: 'limitUsd', value_usd: 10 })
})
