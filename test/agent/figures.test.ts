import fc from 'fast-check'
import { expect, test } from 'vitest'
import { figuresIn, supporterOf } from '../../agent/harness/figures.ts'
import { answerSoFar } from '../../agent/harness/gate.ts'
import { fitResult } from '../../agent/harness/preview.ts'

const textsOf = (answer, figures) => figures.map(({ start, end }) => answer.slice(start, end))
const unsupported = (answer, source) =>
  textsOf(
    answer,
    figuresIn(answer).filter((figure) => !supporterOf([{ text: source }])(figure)),
  )

test.each([
  ['227 s, or 3.8 minutes', '[226900]'],
  ['226.9s', '[226900]'],
  ['450 ms', '{"seconds":0.45}'],
  ['12.5% and 13%', '[0.1254]'],
  ['$0.41, or 41 cents', '[0.4087]'],
  ['1,234 tokens, 1.2k, 1,200', '[1234]'],
  ['2.25M tokens', '[2251527]'],
  ['about 200', '[227]'],
  ['it fell by 3.5', '[-3.5]'],
  ['0,5 s', '[500]'],
  ['12 and 345', '[12,345]'],
  ['145,531 tokens', '"wasted 145,531 tokens"'],
  ['3.2x', '[3.21]'],
  ['$0.0000012', '[1.2e-6]'],
  ['共43次', '[43]'],
])('%s is supported by %s', (answer, source) => {
  expect(figuresIn(answer).length).toBeGreaterThan(0)
  expect(unsupported(answer, source)).toEqual([])
})

test.each([
  ['228 s', '[226900]', '228 s'],
  ['200 calls', '[227]', '200'],
  ['43 calls', '[43000]', '43'],
  ['14%', '[0.1254]', '14%'],
  ['0 errors', '[0.3]', '0'],
  ['$12', '[0.12]', '$12'],
  ['26 turns', '["2026-12-26 09:26:00"]', '26'],
  ['17 turns', '["00000000000000000000000000000017"]', '17'],
  ['from 5-9 s', '[5]', '9 s'],
  ['| search | **99** |', '[7]', '99'],
  ['There were\n99 of them. `98`', '[98]', '99'],
])('in %s against %s, %s is not', (answer, source, figure) => expect(unsupported(answer, source)).toEqual([figure]))

test.each([
  'gpt-4o, claude-haiku-4-5, claude-sonnet-4-5-20250929 and gpt-4.1',
  'the p95 of ORD-899637, the 95th percentile, v1.8.0',
  'on 2026-12-25 at 14:30, Dec 24, 3 January 2026 at 5pm',
  '1. First\n2. Second',
  '[a turn](/turns/12?span=34)',
  '```sql\nSELECT 1 LIMIT 10\n```',
])('%s holds no figure', (answer) => expect(textsOf(answer, figuresIn(answer))).toEqual([]))

test('any result fits its budget as valid JSON, and is kept whole when it is cut', () => {
  const value = fc.oneof(
    fc.jsonValue({ size: 'large' }),
    fc.string({ unit: 'binary', minLength: 900, maxLength: 3000 }),
  )
  fc.assert(
    fc.property(value, fc.integer({ min: 1000, max: 8000 }), (given, budget) => {
      const { text, whole } = fitResult(given, budget, 'r1')
      expect(text.length).toBeLessThanOrEqual(budget)
      expect(whole ?? text).toBe(typeof given === 'string' ? given : JSON.stringify(given))
      if (whole) expect(JSON.parse(text).handle).toBe('r1')
    }),
    { seed: 5 },
  )
})

test('every beginning of the arguments gives a beginning of the answer', () => {
  const answer = 'A "quoted"\nline \\ é'
  const written = JSON.stringify({ done: [1], answer }).replace('é', '\\u00e9')
  const drafts = [...written].map((_, index) =>
    answerSoFar([{ tool: 'finish', arguments: written.slice(0, index + 1) }]),
  )
  expect([drafts.filter((draft) => !answer.startsWith(draft)), drafts.at(-1)]).toEqual([[], answer])
})
