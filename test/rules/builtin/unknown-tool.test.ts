import { ruleTable } from '../../support/rules.ts'
import { call, fail, say } from '../../support/traces.ts'

const offered = {
  modelAttributes: { 'gen_ai.tool.definitions': [{ type: 'function', function: { name: 'get_order' } }] },
}

ruleTable('unknown-tool', {
  fires: [
    [
      'a failed call to a tool that was not offered',
      [fail('cancel', {}, 'no'), say('Sorry.')],
      { ...offered, expect: { message: 'called cancel; it was offered get_order' } },
    ],
    [
      'a request that nothing answered',
      [call('get_order', {}, 'ok'), call('cancel', {}, 'x')],
      { ...offered, edit: (spans) => spans.filter((one) => one.name !== 'execute_tool cancel') },
    ],
    ['an error that says so', [fail('cancel', {}, 'cancel is not a valid tool, try one of [get_order]')]],
  ],
  quiet: [
    ['an offered tool that fails', [fail('get_order', {}, 'tool backend not found')], offered],
    ["a provider's own tool that worked", [call('web_search', {}, 'ok')], offered],
    ['a failure when no list was sent', [fail('cancel', {}, 'order not found')]],
    ['a shell that lacks a command', [fail('shell', { command: 'foo' }, 'unknown command: foo')]],
    ['a database that lacks a function', [fail('run_query', {}, 'Unknown function: DATEDIFF')]],
  ],
})
