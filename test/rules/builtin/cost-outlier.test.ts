import { ruleTable } from '../../support/rules.ts'
import { say, times } from '../../support/traces.ts'

const costing = (usd) => [
  say('Here.', { attributes: { 'gen_ai.usage.input_tokens': usd * 1e6, 'gen_ai.usage.output_tokens': 0 } }),
]
const usual = { 'turn-usd': times(30, () => 0.02) }

ruleTable('cost-outlier', {
  fires: [
    [
      'a turn far over the usual',
      costing(0.15),
      { usual, expect: { message: 'cost $0.15 (usually $0.02)', wastedTokens: 50_000 } },
    ],
    ['a fixed limit', costing(0.15), { config: { rules: { 'cost-outlier': { limitUsd: 0.1 } } } }],
  ],
  quiet: [
    ['a turn somewhat over the usual', costing(0.08), { usual }],
    ['many times next to nothing', costing(0.01), { usual: { 'turn-usd': times(30, () => 0.0001) } }],
    ['no history', costing(0.15)],
  ],
})
