import { ruleTable } from '../../support/rules.ts'
import { call } from '../../support/traces.ts'

const growing = (...sizes) =>
  sizes.map((size, i) => ({ ...call(`read_${i}`, {}, 'x'), attributes: { 'gen_ai.usage.input_tokens': size } }))

ruleTable('context-growth', {
  fires: [
    [
      'a prompt that balloons',
      growing(2000, 9000, 70_000, 80_000),
      { expect: { message: 'from 2,000 to 80,000 tokens over 4 calls; its largest jump was 61,000, after read_1' } },
    ],
  ],
  quiet: [
    ['a prompt that was large from the start', growing(60_000, 70_000, 80_000)],
    ['one that stays small', growing(500, 4000, 20_000)],
  ],
})
