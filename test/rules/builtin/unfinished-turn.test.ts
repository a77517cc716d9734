import { ruleTable } from '../../support/rules.ts'
import { call, say } from '../../support/traces.ts'

const order = call('get_order', {}, 'shipped')

ruleTable('unfinished-turn', {
  fires: [
    ['silence after a tool', [order], { root: false, expect: { message: 'went silent after get_order' } }],
    [
      'a tool that never came back',
      [order, call('export', {}, 'x')],
      { root: false, edit: (spans) => spans.slice(0, -1), expect: { tool: 'export' } },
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
  ],
})
