import { ruleTable } from '../../support/rules.ts'
import { call, say } from '../../support/traces.ts'

const order = call('get_order', {}, 'shipped')
const failRoot = (message) => (spans) =>
  spans.map((one) => (one.parentSpanId ? one : { ...one, status: { code: 2, message } }))

ruleTable('unfinished-turn', {
  fires: [
    ['silence after a tool', [order], { root: false, expect: { message: 'went silent after get_order' } }],
    [
      'a tool that never came back',
      [order, call('export', {}, 'x')],
      { root: false, edit: (spans) => spans.slice(0, -1), expect: { tool: 'export' } },
    ],
    [
      'a root that ends in an error',
      [order],
      {
        edit: failRoot('Max turns (10) exceeded'),
        expect: { severity: 'high', title: 'Turns of helper end in an error: "Max turns (…) exceeded"' },
      },
    ],
  ],
  quiet: [
    ['a turn that may still go on', [order], { root: false, quiet: false }],
    ['an answer whose root was never exported', [order, say('Shipped.')], { root: false }],
    [
      'an agent that ended under a parent of another service',
      [order],
      { edit: (spans) => spans.map((one) => ({ ...one, parentSpanId: one.parentSpanId || 'ff'.repeat(8) })) },
    ],
    ['the spans of a tool server alone', [order], { root: false, edit: (spans) => spans.slice(1) }],
    ['a turn that the user cancelled', [order], { edit: failRoot('Cancelled') }],
  ],
})
