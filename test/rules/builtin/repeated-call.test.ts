import { ruleTable } from '../../support/rules.ts'
import { call, fail, times } from '../../support/traces.ts'

const order = () => call('get_order', { id: 1 }, 'shipped')

ruleTable('repeated-call', {
  rivals: ['tool-loop', 'error-retry'],
  fires: [
    ['a call made twice', [order(), order()], { expect: { severity: 'low', spans: 2, wastedTokens: 120 } }],
    [
      'a call made again between other reads',
      times(4, (i) => [order(), call('get_item', { i }, `item ${i}`)]),
      { expect: { spans: 4 } },
    ],
    ['a second try at an error that will not pass', times(2, () => fail('get_order', { id: 'x' }, 'bad id'))],
    [
      'a result that only mentions running',
      times(2, () => call('test', {}, 'Here is the result of running the tests: 2 failed')),
    ],
  ],
  quiet: [
    ['a read after a change', [order(), call('update_order', { id: 1 }, 'ok'), order()]],
    ['another result', [order(), call('get_order', { id: 1 }, 'delivered')]],
    ['tries that paid off', [...times(2, () => fail('get_order', { id: 1 }, 'locked')), order()]],
    ['waiting', times(2, () => call('get_job', {}, 'Job is still queued'))],
  ],
})
