import { ruleTable } from '../../support/rules.ts'
import { say } from '../../support/traces.ts'

ruleTable('cut-off-answer', {
  fires: [
    [
      'the token limit',
      [say('First, open the', { finish: 'max_tokens' })],
      { expect: { message: 'token limit after 20 tokens; it ends "…First, open the"' } },
    ],
    ['a content filter', [say('', { finish: 'content_filter' })], { expect: { message: 'content filter' } }],
    ['the limit, with no content recorded', [say('x', { finish: 'length' })], { content: false }],
  ],
  quiet: [
    ['a whole answer', [say('Open the box.', { finish: 'end_turn' })]],
    [
      'a reply that the model went on with',
      [say('First, open', { finish: 'length' }), say('the box.', { finish: 'stop' })],
    ],
    ['a probe of one token', [say('Y', { finish: 'length', attributes: { 'gen_ai.usage.output_tokens': 1 } })]],
  ],
})
