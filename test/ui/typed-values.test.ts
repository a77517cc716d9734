import { expect, test } from 'vitest'
import { DOLLARS, DURATION } from '../../web/sessions/amounts.ts'
import { resolveTimeRange } from '../../web/ui/time-range.ts'

test.each([
  ['30s', 30_000],
  [' 2 MIN ', 120_000],
  ['1m 30s', 90_000],
  ['1:30', 90_000],
  ['1,1', 1100],
  ['1,500 ms', 1500],
  ['１ｈ', 3_600_000],
  ['0', 0],
])('the duration %j is %d ms, also when written back', (text, ms) => {
  expect([DURATION.read(text), DURATION.read(DURATION.write(ms))]).toEqual([ms, ms])
})

test.each([
  ['$0.50', 0.5],
  ['0,5', 0.5],
  ['0,005 $', 0.005],
  ['.5 USD', 0.5],
  ['7¢', 0.07],
  ['$1,200.50', 1200.5],
])('the sum %j is %d dollars, also when written back', (text, usd) => {
  expect([DOLLARS.read(text), DOLLARS.read(DOLLARS.write(usd))]).toEqual([usd, usd])
})

test.each(['', '.', '-3', '1.2.3', '5 €', '2 parsecs', '1h 30'])('%j is neither a duration nor a sum', (text) => {
  expect([DURATION.read(text), DOLLARS.read(text)]).toEqual([undefined, undefined])
})

const NOW = Date.UTC(2026, 11, 8)

test.each([
  [{}, {}],
  [{ last: '7D' }, { from: Date.UTC(2026, 11, 1) }],
  [{ last: '7d', to: '2026-12-02T01:00:00 01:00' }, { to: Date.UTC(2026, 11, 2) }],
  [{ last: 'ages' }, { problem: expect.objectContaining({ error: expect.stringContaining('ages') }) }],
  [{ from: '5' }, { problem: expect.objectContaining({ error: '“5” is not a time' }) }],
  [{ from: '2026-12-02', to: '2026-12-01' }, { problem: expect.anything() }],
])('the time range %j', (keys, expected) => {
  expect(resolveTimeRange(keys, NOW)).toEqual(expected)
})
