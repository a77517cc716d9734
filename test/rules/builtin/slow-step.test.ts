import { ruleTable } from '../../support/rules.ts'
import { call, say, span, times } from '../../support/traces.ts'

const usual = { 'tool-ms': times(30, () => 200) }
const lookup = (ms) => call('lookup', { ms }, 'ok', { ms })
const under =
  (parent, name, end, attributes = {}) =>
  (spans) => [...spans, span({ id: 99, parent, name, start: 100, end, attributes })]

ruleTable('slow-step', {
  fires: [
    [
      'slow calls of a tool, once',
      [lookup(40_000), lookup(50_000)],
      { expect: { spans: 2, wastedMs: 30_000, message: 'took 50 s (limit 30 s), and was slow in 2 calls' } },
    ],
    [
      'a slow model call',
      [say('Hm.', { modelMs: 70_000 })],
      { expect: { title: 'The model claude-haiku-4-5 is slow' } },
    ],
    [
      "a tool's own limit",
      [lookup(900)],
      { config: { overrides: [{ tool: 'lookup', rules: { 'slow-step': { limitSeconds: 0.5 } } }] } },
    ],
    ['a call far over its baseline', [lookup(4000)], { usual, expect: { message: '(usually 200 ms)' } }],
  ],
  quiet: [
    ['a call a little over its baseline', [lookup(1500)], { usual }],
    [
      'a tool that is meant to wait',
      [call('sleep', {}, 'ok', { ms: 90_000 }), call('ask_human', {}, 'ok', { ms: 90_000 })],
    ],
    ['a tool that waited for permission', [lookup(50_000)], { edit: under(3, 'tool.blocked_on_user', 49_000) }],
    [
      "a model's span that stays open for its tool",
      [say('Hm.', { modelMs: 70_000 })],
      { edit: under(2, 'tool', 25_000, { 'gen_ai.tool.name': 'a' }) },
    ],
    [
      'a narrower setting that allows it',
      [lookup(40_000)],
      {
        config: {
          overrides: [
            { tool: 'lookup', rules: { 'slow-step': { limitSeconds: 45 } } },
            { project: 'shop', rules: { 'slow-step': { limitSeconds: 1 } } },
          ],
        },
      },
    ],
  ],
})
