import fc from 'fast-check'
import { expect, test } from 'vitest'
import { indexEvidence } from '../../agent/harness/evidence.ts'
import { figuresIn } from '../../agent/harness/figures.ts'
import { answerSoFar } from '../../agent/harness/gate.ts'
import { fitResult } from '../../agent/harness/preview.ts'

const table = (column, value) => JSON.stringify({ row_count: 1, columns: [column], rows: [[value]] })
const textsOf = (answer, figures) => figures.map(({ start, end }) => answer.slice(start, end))
const unsupported = (answer, source) =>
  textsOf(
    answer,
    figuresIn(answer).filter((figure) => !indexEvidence([{ text: source }])(figure)),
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
  ['3 min 47 s, 3m47s, a 227-second turn', table('duration_ms', 227000)],
  ['2 h', table('total_minutes', 120)],
  ['| 4,049 | 4.0 |', table('median_ms', 4049)],
  ['more than 50%', table('failed_percent', 51.6)],
  ['5 turns', table('turns_over_60_s', 5)],
  ['1.5 s', '{"duration_ms":{"median":1500}}'],
  ['74 s in 44 calls', '{"message":"The turn took 74 s (44 calls)"}'],
  ['Claude Sonnet 4.5', '["claude-sonnet-4-5"]'],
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
  ['47 hours', table('duration_ms', 47), '47 hours'],
  ['47 million', table('tokens', 47), '47 million'],
  ['100% failed', table('duration_ms', 47), '100%'],
  ['$1', table('duration_ms', 47), '$1'],
  ['59 s', table('input_tokens', 59), '59 s'],
  ['37 users', table('p95_ms', 37), '37'],
  ['10%', table('p_value', 0.1), '10%'],
  ['4 min 47 s', '{"minutes":4,"seconds":47}', '4 min 47 s'],
  ['more than 50%', table('failed_percent', 90), '50%'],
  ['__8123 turns__', '[]', '8123'],
  ['USD8123', '[]', 'USD8123'],
  ['8123msec', '[]', '8123msec'],
  ['latency-8123 ms', '[]', '8123 ms'],
  ['On 3 May 8123 turns', '[]', '8123'],
  ['On Dec 20, 14 turns', '[]', '14'],
  ['from 5-9 s', '[5]', '9 s'],
  ['| search | **99** |', '[7]', '99'],
  ['There were\n99 of them. `98`', '[98]', '99'],
])('in %s against %s, %s is not', (answer, source, figure) => expect(unsupported(answer, source)).toEqual([figure]))

test.each([
  'gpt-4o, claude-haiku-4-5, claude-sonnet-4-5-20250929 and gpt-4.1',
  'the p95 of ORD-899637, the 95th percentile, v1.8.0',
  'on 2026-12-25 at 14:30, Dec 24, 3 January 2026 at 5pm',
  'on Dec 20, 22 and 25 at 5 AM, in 2026',
  'the top 3 of the last 24 hours, by cus_4112',
  '1. First\n2. Second',
  '[a turn](/turns/12?span=34)',
  '```sql\nSELECT 1 LIMIT 10\n```',
])('%s holds no figure', (answer) => expect(textsOf(answer, figuresIn(answer))).toEqual([]))

test('a figure leads to the result of its own kind, and a threshold to its query', () => {
  const sources = [
    { text: '{"issues":4}' },
    { text: table('median_ms', 4049) },
    { text: table('turns', 9), asked: 'duration_ms > 60000' },
  ]
  const found = figuresIn('4.0 s; 4 issues; over 60 s; 60 s').map(indexEvidence(sources))
  expect(found).toEqual([sources[1], sources[0], sources[2], undefined])
})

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
