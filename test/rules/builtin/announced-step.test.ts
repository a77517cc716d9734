import { ruleTable } from '../../support/rules.ts'
import { call, say } from '../../support/traces.ts'

const ending = (answer) => [`"${answer}"`, [call('get_order', {}, 'paid'), say(answer)]]

ruleTable('announced-step', {
  fires: [
    'Let me check that for you.',
    'One moment while I pull up your account...',
    'Checking your order now…',
    'Give me a second to look into it.',
    'The order is paid. I’ll now process the refund.',
    'I will look it up. One moment, please.',
    "Now let's run the tests:",
  ].map(ending),
  quiet: [
    ...[
      'It has shipped. Let me know if you need more.',
      'Shall I go on? Then I will process the refund.',
      "Once you confirm, I'll issue the refund.",
      "Please give me the number. I'll look it up.",
      'Let me check: it has shipped.',
      'Let me check that. It has shipped.',
      "I'll be happy to help.",
      "Just say the word and I'll cancel it.",
      'Here is a draft.\n"Thanks, I will look into it."',
    ].map(ending),
    [
      'an announcement that is followed by the step',
      [say('Let me check that.'), call('get_order', {}, 'paid'), say('It is paid.')],
    ],
  ],
})
