import { ruleTable } from '../../support/rules.ts'
import { call, fail } from '../../support/traces.ts'

const parameters = {
  type: 'object',
  properties: {
    id: { type: 'integer' },
    speed: { enum: ['fast', 'slow'] },
    code: { type: 'string', pattern: '^(a+)+$' },
    items: { type: 'array', items: { type: 'object', required: ['sku'] } },
  },
  required: ['id'],
  additionalProperties: false,
}
const offered = (schema = parameters) => ({
  modelAttributes: { 'gen_ai.tool.definitions': [{ name: 'ship', input_schema: schema }] },
})
const breach = (args, what) => [
  what,
  [fail('ship', args, 'bad')],
  { ...offered(), expect: { title: `ship is called with ${what}`, severity: 'medium' } },
]

ruleTable('invalid-arguments', {
  fires: [
    breach({}, 'no "id"'),
    breach({ id: 'one' }, 'a bad "id"'),
    breach({ id: 1, speed: 'warp' }, 'a bad "speed"'),
    breach({ id: 1, items: [{ sku: 1 }, {}] }, 'no "items.sku"'),
    breach({ id: 1, colour: 'red' }, 'an argument that it does not have'),
    breach('{"id": 1', 'arguments that are not JSON'),
    [
      'a breach that the tool put up with',
      [call('ship', { id: '1' }, 'ok')],
      { ...offered(), expect: { severity: 'low' } },
    ],
  ],
  quiet: [
    ['valid arguments that fail', [fail('ship', { id: 1, speed: 'fast' }, 'no stock')], offered()],
    ['an integer past 2^53', [call('ship', '{"id": 9007199254740993}', 'ok')], offered()],
    [
      'what a framework added to a call that worked',
      [call('ship', { id: 1, context: {}, code: null }, 'ok')],
      offered(),
    ],
    ['a pattern, which is not run', [fail('ship', { id: 1, code: `${'a'.repeat(60)}!` }, 'bad')], offered()],
    [
      'a schema that cannot be used',
      [fail('ship', { id: 1 }, 'bad')],
      offered({ properties: { id: { $ref: '#/nowhere' } } }),
    ],
    ['no schema', [fail('ship', {}, 'bad')]],
  ],
})
