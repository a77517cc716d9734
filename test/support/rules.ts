import { describe, expect, test } from 'vitest'
import { parseConfig } from '../../cli/config.ts'
import { BUILTIN_RULES } from '../../rules/builtin/index.ts'
import { checkTurns } from '../../rules/check.ts'
import { createResolver } from '../../rules/settings.ts'
import { agentTurn, assemble, T0 } from './traces.ts'

/** What all the built-in rules find in a scripted turn. `usual` gives the values of earlier turns, by measure. */
export function findingsOf(steps, { config = {}, usual = {}, quiet = true, edit = (spans) => spans, ...options } = {}) {
  const samples = async ({ measure }) =>
    (usual[measure] ?? []).map((value, index, all) => ({
      turnId: `${index}`,
      startTime: T0 - (all.length - index) * 1000,
      value,
      flagged: false,
    }))
  return checkTurns([assemble(edit(agentTurn(steps, options)), { quiet })], {
    rules: BUILTIN_RULES,
    resolve: createResolver(parseConfig(config)),
    history: { samples },
    onRuleError: (_, error) => {
      throw error
    },
  })
}

/**
 * A rule's table. Each case is `[name, steps, options]`. Where it fires it makes exactly one finding, which matches
 * `options.expect`. Neither kind of case may set off any of the `rivals`.
 */
export function ruleTable(rule, { fires, quiet, rivals = [] }) {
  const found = async (steps, options) =>
    (await findingsOf(steps, options)).filter((one) => [rule, ...rivals].includes(one.rule))
  describe(`${rule} fires on`, () => {
    for (const [name, steps, options = {}] of fires) {
      test(name, async () => {
        const { message = '', spans, ...rest } = options.expect ?? {}
        const findings = await found(steps, options)
        expect(findings).toMatchObject([{ rule, message: expect.stringContaining(message), ...rest }])
        if (spans) expect(findings[0].spanIds).toHaveLength(spans)
      })
    }
  })
  describe(`${rule} keeps quiet on`, () => {
    for (const [name, steps, options] of quiet) test(name, async () => expect(await found(steps, options)).toEqual([]))
  })
}
