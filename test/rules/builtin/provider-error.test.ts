import { ruleTable } from '../../support/rules.ts'
import { fail, say, times } from '../../support/traces.ts'

const refused = (modelError) => say('', { modelError })

ruleTable('provider-error', {
  fires: [
    [
      'an error that ends the turn',
      [refused('400 prompt is too long: 210000 tokens')],
      { expect: { severity: 'high', title: 'Calls to claude-haiku-4-5 fail with "400 prompt is too long: … tokens"' } },
    ],
    ['one that a retry got past', [refused('529 Overloaded'), say('Hello.')], { expect: { severity: 'low' } }],
    [
      'several',
      [refused('529 Overloaded'), refused('529 Overloaded'), say('Hello.')],
      { expect: { severity: 'medium', spans: 2 } },
    ],
    [
      'a side call after the answer',
      [say('Hello.'), say('', { modelError: '529 Overloaded', attributes: { 'tracehound.checkpoint': true } })],
      { expect: { severity: 'low', message: 'did not need it' } },
    ],
    ['a timeout that is worded as an abort', [refused('The operation was aborted due to timeout')]],
    [
      'a storm whose own rule is off',
      times(3, () => refused('429')),
      { config: { rules: { 'rate-limit-storm': { enabled: false } } } },
    ],
  ],
  quiet: [
    ['a call that the user cancelled', [refused('This operation was aborted')]],
    ['a storm, which has its own rule', times(3, () => refused('429 Too Many Requests'))],
    ['a failed tool', [fail('get_order', {}, '500'), say('Sorry.')]],
  ],
})
