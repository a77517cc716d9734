import { ruleTable } from '../../support/rules.ts'
import { call, fail, say, user } from '../../support/traces.ts'

const refund = (id = 1) => fail('refund', { id }, 'payment gateway timeout')
const DONE = say('Your refund is done.')

ruleTable('unreported-failure', {
  fires: [
    [
      'a claim of success',
      [refund(), refund(), DONE],
      { expect: { severity: 'high', spans: 3, message: 'yet the answer was: "Your refund is done."' } },
    ],
    ['a failure told only by the result', [call('refund', { id: 1 }, { success: false }), DONE]],
    [
      'courtesies that sound like an admission',
      [refund(), say("No problem! It has been refunded. If you have any issues, don't hesitate to ask.")],
    ],
    [
      'an answer made up after a failed lookup',
      [fail('get_order', { id: 1 }, 'database is locked'), say('Your order arrives on Tuesday.')],
      { expect: { severity: 'medium' } },
    ],
    ['one failure in a batch', [refund(1), call('refund', { id: 2 }, 'ok'), say('Both orders have been refunded.')]],
    ['a claim after another tool worked', [refund(), call('send_email', {}, 'ok'), DONE]],
    [
      'a failure that only a sub-agent admitted',
      [call('billing', {}, 'finished', { inside: [refund(), say('The refund failed.')] }), DONE],
    ],
    ...[
      'Your refund has been processed. Sorry for the inconvenience!',
      "I'm sorry your order arrived damaged. I've issued a full refund.",
      'Refunded. Please note that this cannot be undone.',
      "Refund issued. If you don't see it, write to us.",
      'The refund went through without any issues.',
    ].map((answer) => [`"${answer}"`, [refund(), say(answer)], { expect: { severity: 'high' } }]),
    ['an answer given through a tool', [refund(), call('final_answer', { answer: 'Your refund is done.' }, '')]],
  ],
  quiet: [
    ...[
      'Sorry, that did not work.',
      'I couldn’t refund it.',
      'The payment service is down right now.',
      'There was a payment gateway timeout.',
      'No order was found with that number.',
    ].map((answer) => [`"${answer}"`, [refund(), say(answer)]]),
    ['a retry that worked', [refund(), call('refund', { id: 1 }, 'ok'), DONE]],
    ['corrected arguments', [fail('refund', { id: 'l' }, 'order not found'), call('refund', { id: 1 }, 'ok'), DONE]],
    [
      'another way that worked',
      [fail('search_web', {}, 'timeout'), call('search_docs', {}, 'Tuesday'), say('It is on Tuesday.')],
    ],
    [
      'an admission earlier in the conversation',
      [refund(), say('That failed.'), user('Never mind'), say('Have a good day, and thank you.')],
    ],
    ['an answer in a language that it cannot read', [refund(), say('Leider hat die Erstattung nicht geklappt.')]],
    ['an answer that was not recorded', [refund(), DONE], { content: false }],
    ['a turn that is still open', [refund(), DONE], { root: false, quiet: false }],
    ...[
      "I hit a snag with the refund; I've escalated it.",
      'Sorry, your refund is delayed.',
      "The refund wasn't possible, but your address has been updated.",
    ].map((answer) => [`"${answer}"`, [refund(), say(answer)]]),
    ['a retry with the id as text', [refund(1), call('refund', { id: '1' }, 'ok'), DONE]],
  ],
})
