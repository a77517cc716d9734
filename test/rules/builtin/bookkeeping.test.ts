import { ruleTable } from '../../support/rules.ts'
import { call, times, together } from '../../support/traces.ts'

const todo = (i) => call('TodoWrite', { done: i }, 'ok')
const work = (i) => call('edit', { i }, 'ok')

ruleTable('bookkeeping', {
  fires: [
    [
      'a list updated before and after each step',
      times(3, (i) => [todo(i), work(i), todo(i + 0.5)]),
      { expect: { message: '6 of 9 steps', wastedTokens: 600 } },
    ],
  ],
  quiet: [
    ['updates that ride on working calls', times(6, (i) => together(todo(i), work(i)))],
    ['a list kept now and then', times(4, (i) => [todo(i), work(i), work(i + 0.5)])],
    ['an app whose work is a to-do list', times(6, (i) => call('add_todo', { i }, 'ok'))],
  ],
})
