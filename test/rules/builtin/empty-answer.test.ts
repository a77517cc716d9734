import { ruleTable } from '../../support/rules.ts'
import { call, say } from '../../support/traces.ts'

const order = call('get_order', {}, 'shipped')
const callsOnly = {
  'gen_ai.output.messages': [{ role: 'assistant', parts: [{ type: 'tool_call', name: 'get_order' }] }],
}

ruleTable('empty-answer', {
  fires: [
    ['an empty reply', [order, say('')], { expect: { severity: 'high' } }],
    ['white space', [say(' \n')]],
    [
      "an agent's recorded output that stops at a tool call",
      [order],
      { attributes: callsOnly, expect: { message: 'after a tool call' } },
    ],
    ['a turn that ends once a tool has run', [order], { expect: { severity: 'medium' } }],
  ],
  quiet: [
    ['an answer', [order, say('Shipped.')]],
    ['an empty reply that was asked again', [say(''), say('Shipped.')]],
    ['an answer given through a tool', [call('final_answer', { text: 'Shipped.' }, ''), say('')]],
    ['content that was not recorded', [say('')], { content: false }],
    ['an empty reply of a sub-agent', [call('researcher', {}, 'none', { inside: [say('')] }), say('Nothing.')]],
    ['a reply that was cut off, which has its own rule', [say('', { finish: 'length' })]],
    ['a call that is left for the client to run', [order], { toolSpans: false }],
  ],
})
