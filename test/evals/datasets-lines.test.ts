import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { caseSchema } from '../../evals/case.ts'
import { readLines, writeLines } from '../../evals/datasets/lines.ts'
import { linesOf } from '../support/datasets.ts'
import { pathOf } from '../support/process.ts'

const CASES = [
  { id: '1', input: 'Où est "ma" commande ?\n[{', expect: [{ type: 'text', contains: 'Friday' }] },
  { id: '2', input: '注文 😀', recorded: [{ role: 'tool', tool: 'get_order', arguments: { id: 7 }, result: [] }] },
]
const CLEAN = linesOf(...CASES)
const again = (file) => writeLines(readLines(typeof file === 'string' ? Buffer.from(file) : file))

test('any cases come back from a file as they were, and give the same bytes again', () => {
  const text = fc.string({ unit: 'binary' })
  const json = fc.jsonValue({ maxDepth: 2 }).map((value) => JSON.parse(JSON.stringify(value)))
  const step = fc.oneof(
    fc.record({ role: fc.constantFrom('system', 'user', 'assistant'), text }),
    fc.record({ role: fc.constant('tool'), tool: fc.constant('t'), arguments: json, result: json }),
  )
  const one = fc.record({ input: text, system: text, history: fc.array(step), recorded: fc.array(step) })
  fc.assert(
    fc.property(fc.array(one, { maxLength: 4 }), (given) => {
      const cases = given.map((rest, index) => caseSchema.parse({ id: `c${index}`, ...rest }))
      const file = writeLines(cases)
      expect(readLines(Buffer.from(file))).toEqual(cases)
      expect(again(file)).toBe(file)
    }),
    { numRuns: 40 },
  )
})

test('no digit of a large number is lost', () => {
  const fileWith = (result) => `{"id":"a","input":"","recorded":[{"role":"tool","tool":"t","result":${result}}]}\n`
  expect(again(fileWith('[1000000000000000000,9007199254740993,NaN]'))).toBe(
    fileWith('[1000000000000000000,"9007199254740993","NaN"]'),
  )
})

test("the manual's example is as an export would have it", () => {
  const [, example] = /```jsonl\n([^`]+)```/.exec(readFileSync(pathOf('docs/datasets.md'), 'utf8'))
  expect(again(example)).toBe(example)
})

test.each([
  ['a byte order mark and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
  ['blank lines and no last line end', `\n${CLEAN.replace('\n', '\n  \n').trimEnd()}`],
  ['another order of lines and keys', linesOf(...CASES.toReversed().map(({ id, ...rest }) => ({ ...rest, id })))],
  ['an array on one line', JSON.stringify(CASES)],
  ['an array over many lines', JSON.stringify(CASES, null, 2)],
  ['objects over many lines', CASES.map((one) => JSON.stringify(one, null, 2)).join('\n')],
  [
    'numbers as ids, nulls and defaults',
    linesOf(...CASES.map((one) => ({ ...one, id: +one.id, source: null, tools: [] }))),
  ],
])('a file with %s gives the same cases', (_, file) => {
  expect(again(file)).toBe(CLEAN)
})

test('a line with no id gets one that stays when its checks change', () => {
  const idOf = (one) => readLines(linesOf(one))[0].id
  expect(idOf({ input: 'Hello', expect: [] })).toBe(idOf({ input: 'Hello' }))
  expect(idOf({ input: 'Hello', system: 'Be brief.' })).not.toBe(idOf({ input: 'Hello' }))
})

test('every bad line is named by its number, with the cause', () => {
  const file = [
    '{"id":"a","input":"Fine"}',
    '',
    '{"id":"b"}',
    '{"id":"c","input":"Cut',
    '{"id":"a","input":"Again"}',
    '{"input":"Hi","expected":"Hello"}',
    '{"input":"Hi","expect":[{"type":"text","matches":"("}]}',
    '"Hello"',
    '{"id":"..","input":"Hi"}',
    '{"input":"Fine too"}',
  ]
  let message = ''
  try {
    readLines(file.join('\r\n'))
  } catch (error) {
    message = error.message
  }
  expect(message.split('\n')).toEqual([
    '7 bad lines:',
    'line 3: input is missing',
    expect.stringMatching(/^line 4: not JSON/),
    'line 5: the id "a" is on line 1 too',
    expect.stringMatching(/^line 6: unknown key expected \(the keys are id, input, expect,/),
    expect.stringMatching(/^line 7: expect.0: Invalid regular expression/),
    'line 8: a case is a JSON object, and this is "Hello"',
    'line 9: its id cannot go into an address',
  ])
})

test.each([
  ['Latin-1', Buffer.from(linesOf({ input: 'Hi' }, { input: 'Où' }), 'latin1'), 'line 2: not UTF-8 text'],
  ['a merge under way', `<<<<<<< HEAD\n${CLEAN}=======\n`, 'line 1: a git conflict marker\nline 4: a git'],
  ['an array that is cut off', JSON.stringify(CASES, null, 2).slice(0, -2), 'the file ends before the array does'],
  ['a bad case in an array', JSON.stringify([{ input: 'Hi' }, {}], null, 2), 'line 5: input is missing'],
  ['very many bad lines', '{}\n'.repeat(60), 'line 50: input is missing\nalso lines 51-60'],
])('a file with %s is refused', (_, file, error) => {
  expect(() => again(file)).toThrow(error)
})
