import { ruleTable } from '../../support/rules.ts'
import { call, say } from '../../support/traces.ts'

const dump = (length) => call('export', {}, 'word '.repeat(length / 5))
const reading = say('Here.', { attributes: { 'gen_ai.usage.input_tokens': 30_000 } })

ruleTable('oversized-result', {
  fires: [
    [
      'a result that later calls carry',
      [dump(100_000), reading, reading],
      { expect: { severity: 'low', wastedTokens: 30_000, message: '100,000 characters' } },
    ],
    ['a huge one', [dump(250_000), say('Here.')], { expect: { severity: 'medium', wastedTokens: 0 } }],
  ],
  quiet: [
    ['a result at the limit', [dump(40_000), reading]],
    ['one that no model reads', [dump(100_000)]],
    ['an image', [call('screenshot', {}, { data: 'iVBORw0K'.repeat(800_000) }), reading]],
    [
      'a tool that may return more',
      [dump(100_000), reading],
      { config: { overrides: [{ tool: 'export', rules: { 'oversized-result': { maxCharacters: 200_000 } } }] } },
    ],
  ],
})
