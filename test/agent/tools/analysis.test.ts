import { afterAll, describe, expect, it } from 'vitest'
import { chanceOfRanks, chanceOfRates } from '../../../agent/tools/chance.ts'
import { parseConfig } from '../../../cli/config.ts'
import { parseRuleFile } from '../../../rules/custom/definition.ts'
import { dialect, either } from '../../support/store.ts'
import { agentTurn, call, request, say, times, traceIdOf } from '../../support/traces.ts'
import { openTools, shopRequests } from './shop.ts'

const RULE =
  "SELECT turn_id, [span_id] AS span_ids, 'Refunded' AS message, tool AS group_by\nFROM tool_calls WHERE tool = 'refund'"
const twoSessions = times(40, (n) =>
  agentTurn([call('a', {}, 'ok', { ms: n < 20 ? 10 : 900 }), say('Done.')], {
    trace: 100 + n,
    start: n * 5000,
    session: `long-${n < 20}`,
  }),
)
const tools = await openTools([...shopRequests(), request(twoSessions, { 'service.name': 'desk' })], {
  ...parseConfig({}),
  ruleFiles: [parseRuleFile('from-file', 'from-file.sql', `${RULE} AND false`)],
})
afterAll(tools.close)
const inShop = { project: 'shop' }

describe('compare', () => {
  const version = (name) =>
    `turn_id IN (SELECT turn_id FROM spans WHERE ${either("(resource ->> 'service.version')", "JSONExtractString(resource, 'service.version')")} = '${name}')`

  it('finds what changed between versions, and what did not', async () => {
    const value = await tools.value('compare', { before: version(1), after: `WHERE ${version(2)} -- new` }, inShop)
    expect(value).toMatchObject({
      turns: [30, 30],
      per_turn: { duration_ms: { median_ms: [515.5, 1117], median_change_percent: 117, beyond_chance: true } },
      with_findings: { turns_percent: [3.33, 43.3], change_in_points_percent: 40, beyond_chance: true },
      with_failed_tool_calls: { change_in_points_percent: 0, p_value: 1, beyond_chance: false },
      issues: [{ turns: [0, 12], beyond_chance: true }, { beyond_chance: false }],
    })
    expect(value.calls_that_changed_most[0]).toMatchObject({ tool: 'lookup', calls_per_turn: [1, 1], change_ms: 600 })
  })

  it('finds nothing between like groups', async () => {
    const value = await tools.value(
      'compare',
      { before: 'minute(start_time) % 2 = 0', after: 'minute(start_time) % 2 = 1' },
      inShop,
    )
    expect(JSON.stringify(value)).toContain('"beyond_chance":false')
    expect(JSON.stringify(value)).not.toContain('"beyond_chance":true')
  })

  it('takes the turns of one session for one observation', async () => {
    const value = await tools.value('compare', {
      before: "session_id = 'long-true'",
      after: "session_id = 'long-false'",
    })
    expect(value).toMatchObject({
      turns: [20, 20],
      sessions: [1, 1],
      per_turn: { duration_ms: { beyond_chance: false } },
    })
  })

  it.each([
    [{ before: 'true', after: version(2) }, '30 turns are in both groups'],
    [{ before: version(1), after: version(3) }, 'the condition after'],
    [{ before: 'latency > 1', after: 'true' }, 'duration_ms'],
  ])('refuses %j', async (input, problem) => {
    expect(await tools.refusal('compare', input)).toContain(problem)
  })

  it('computes chances', () => {
    // 1 to 10 against 11 to 20: z is 49.5 / √175.
    expect(chanceOfRanks({ before: 10, after: 10, rankSum: 155, ties: 0 })).toBeCloseTo(0.0001827, 6)
    expect(chanceOfRanks({ before: 2, after: 2, rankSum: 5, ties: 60 })).toBe(1)
    expect(chanceOfRates({ hits: 0, total: 4 }, { hits: 4, total: 4 })).toBeCloseTo(2 / 70)
  })
})

describe('latency_breakdown', () => {
  it('is exact for a few turns', async () => {
    expect(await tools.value('latency_breakdown', { where: "session_id IN ('chat-2', 'chat-4')" })).toMatchObject({
      turns: 2,
      median_ms: 503,
      waited_for: [
        { name: 'lookup', per_turn_ms: 303, percent: 60.2 },
        { cause: 'model', per_turn_ms: 200 },
      ],
      slowest: [{ turn_id: traceIdOf(4) }, { turn_id: traceIdOf(2) }],
    })
  })

  it('estimates from a sample, and says so', async () => {
    const value = await tools.value('latency_breakdown', {}, inShop)
    expect(value).toMatchObject({ turns: 60, note: expect.stringContaining('from 40 turns') })
    expect(value.waited_for[0].per_turn_ms / 614.5).toBeCloseTo(1, 1)
    expect(value.slowest[0].turn_id).toBe(traceIdOf(59))
  })
})

describe('rules', () => {
  const saved = (id) => tools.rulebook.current().entries.find(({ rule }) => rule.id === id)?.custom

  it('lists them, and details one', async () => {
    expect((await tools.value('rules')).rules).toContainEqual(
      expect.objectContaining({ rule_id: 'tool-loop', findings: 12 }),
    )
    expect((await tools.value('rules', { rule_id: 'from-file' })).rules[0].sql).toContain(RULE)
    expect(await tools.refusal('rules', { rule_id: 'loops' })).toContain('tool-loop')
  })

  it('tests one', async () => {
    expect(await tools.value('test_rule', { sql: RULE }, inShop)).toMatchObject({
      turns_checked: 60,
      matched_percent: 3.33,
      largest_issues: [{ group_by: ['refund'], turns: 2 }],
    })
    expect(await tools.refusal('test_rule', { sql: 'SELECT turn_id FROM turns' })).toContain('returns no `span_ids`')
  })

  it('saves what its approval shows, and says when it replaces', async () => {
    const rule = {
      rule_id: 'refunds',
      title: 'A refund',
      advice: 'Ask first.',
      sql: `${RULE} /* ${'long '.repeat(2000)}*/`,
    }
    const first = tools.prepare('save_rule', rule)
    const text = await first.approval()
    expect(text).toMatch(/^Save the new rule refunds.*\nTitle: A refund\nSeverity: medium\nAdvice: Ask first.\n/)
    expect(text.endsWith(rule.sql)).toBe(true)
    expect(saved('refunds')).toBeUndefined()
    await first.run()
    expect(saved('refunds')).toEqual({
      id: 'refunds',
      dialect: dialect(),
      title: 'A refund',
      advice: 'Ask first.',
      sql: rule.sql,
      severity: 'medium',
      enabled: true,
    })

    const second = tools.prepare('save_rule', { rule_id: 'refunds', sql: RULE })
    expect(await second.approval()).toMatch(/^Replace the saved rule refunds/)
    expect((await second.run()).value).toMatchObject({ replaced: true })
  })

  it('does not replace a rule that was saved while the person decided', async () => {
    const late = tools.prepare('save_rule', { rule_id: 'raced', sql: RULE })
    await late.approval()
    await tools.rulebook.save({ id: 'raced', sql: `${RULE} AND false`, severity: 'low', enabled: true })
    await expect(late.run()).rejects.toThrow('nothing was saved')
    expect(saved('raced').severity).toBe('low')
  })

  it.each([
    [{ rule_id: 'tool-loop' }, 'a built-in rule'],
    [{ rule_id: 'from-file' }, 'kept in a file'],
    [{ sql: 'SELECT 1' }, 'returns no'],
    [{ sql: `${RULE} -- \r AND false` }, 'control character'],
    [{ title: 'Safe\u202e' }, 'control character'],
  ])('asks for no approval of %j', async (change, problem) => {
    await expect(tools.prepare('save_rule', { rule_id: 'fine', sql: RULE, ...change }).approval()).rejects.toThrow(
      problem,
    )
  })
})
