import { existsSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { parseConfig } from '../../cli/config.ts'
import { BUILTIN_RULES } from '../../rules/builtin/index.ts'
import { toolLoop } from '../../rules/builtin/tool-loop.ts'
import { describeOptions } from '../../rules/catalogue.ts'
import { checkTurns } from '../../rules/check.ts'
import { createResolver } from '../../rules/settings.ts'
import { pathOf } from '../support/process.ts'
import { findingsOf } from '../support/rules.ts'
import { agentTurn, assemble, call, fail, say, times } from '../support/traces.ts'

test.each(BUILTIN_RULES)('$id has a table of cases, and docs with its defaults and when it is wrong', (rule) => {
  expect(existsSync(pathOf(`test/rules/builtin/${rule.id}.test.ts`))).toBe(true)
  const section = readFileSync(pathOf('docs/rules.md'), 'utf8')
    .split(/^### /m)
    .find((text) => text.startsWith(`\`${rule.id}\``))
  expect(section).toContain('**When it is wrong:**')
  for (const option of describeOptions(rule)) expect(section).toContain(`\`${option.name}\` (${option.default})`)
})

test('waste that several rules see counts once for the turn', async () => {
  const findings = await findingsOf([...times(4, () => call('search', {}, '[]', { ms: 39_900 })), say('Nothing.')])
  const wasted = Object.fromEntries(findings.map((finding) => [finding.rule, finding.wastedMs]))
  expect(wasted).toEqual({ 'tool-loop': 120_000, 'slow-turn': 100_100, 'slow-step': 39_600 })
  // The three repeats, and the first call's time over its limit.
  expect(findings[0].turnWastedMs).toBe(129_900)
})

test('one cause is one issue whatever the arguments, and another error is another', async () => {
  const issueOf = async (id, error) => (await findingsOf(times(3, () => fail('refund', { id }, error))))[0].issueId
  const first = await issueOf('A-17', 'Order A-17 is locked since 10:00:01, see /var/log/17.txt')
  expect(await issueOf('boots', 'Order boots is locked since 11:30:00, see /tmp/other.txt')).toBe(first)
  expect(await issueOf('A-17', 'Card declined')).not.toBe(first)
  expect(await issueOf(1, 'HTTP 404')).not.toBe(await issueOf(1, 'HTTP 503'))
})

test('two loops in one turn are two findings', async () => {
  const findings = await findingsOf([
    ...times(4, () => call('search', { q: 'a' }, '[]')),
    ...times(4, () => call('search', { q: 'b' }, '[]')),
    say('Nothing.'),
  ])
  expect(new Set(findings.map((finding) => finding.findingId)).size).toBe(2)
  expect(new Set(findings.map((finding) => finding.issueId)).size).toBe(1)
})

test('a rule that throws harms no other', async () => {
  const errors = []
  const broken = { ...toolLoop, id: 'broken', check: () => [null.length] }
  const findings = await checkTurns([assemble(agentTurn(times(3, () => call('search', {}, '[]'))))], {
    rules: [broken, toolLoop],
    resolve: createResolver(parseConfig({})),
    history: { samples: async () => [] },
    onRuleError: (rule) => errors.push(rule.id),
  })
  expect([errors, findings.map((finding) => finding.rule)]).toEqual([['broken'], ['tool-loop']])
})
