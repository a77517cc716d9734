import fc from 'fast-check'
import { expect, test } from 'vitest'
import { HOUR, timelineOf } from '../../store/buckets.ts'

const timeline = (from, to, zone) => timelineOf({ from: Date.parse(from), to: Date.parse(to) }, zone)
const starts = ({ buckets }) => buckets.map(({ startTime }) => new Date(startTime).toISOString().slice(0, 16))

test.each([
  ['Europe/Berlin', '2026-03-15', '2026-03-28T23:00', '2026-03-29T22:00'],
  ['America/New_York', '2026-10-20', '2026-11-01T04:00', '2026-11-02T05:00'],
  // Its clocks skip midnight, so that day begins at 01:00.
  ['America/Sao_Paulo', '2018-10-20', '2018-11-04T03:00', '2018-11-05T02:00'],
  ['Asia/Kathmandu', '2026-03-15', '2026-03-28T18:15', '2026-03-29T18:15'],
])('days begin at midnight in %s', (zone, from, day, next) => {
  const days = starts(timelineOf({ from: Date.parse(from), to: Date.parse(from) + 30 * 24 * HOUR }, zone))
  expect(days[days.indexOf(day) + 1]).toBe(next)
})

test('an hour that the clocks show twice is two buckets', () => {
  const { per, buckets } = timeline('2026-10-24T12:00Z', '2026-10-25T12:00Z', 'Europe/Berlin')
  expect([per, buckets.map(({ from, to }) => to - from)]).toEqual(['hour', Array(24).fill(HOUR)])
})

test('weeks begin on Monday, and months on the first', () => {
  expect(starts(timeline('2026-01-01', '2026-04-01', 'UTC')).slice(0, 2)).toEqual([
    '2025-12-29T00:00',
    '2026-01-05T00:00',
  ])
  expect(starts(timeline('2025-01-15', '2026-04-01', 'UTC')).slice(1, 3)).toEqual([
    '2025-02-01T00:00',
    '2025-03-01T00:00',
  ])
})

test('any period is covered exactly, by at most 48 buckets', () => {
  const zone = fc.constantFrom(...Intl.supportedValuesOf('timeZone'))
  const length = fc.double({ min: 0, max: 14.4, noNaN: true }).map((power) => Math.ceil(10 ** power))
  fc.assert(
    fc.property(fc.integer({ min: -1e12, max: 4e12 }), length, zone, (from, ms, timeZone) => {
      const { buckets } = timelineOf({ from, to: from + ms }, timeZone)
      expect(buckets.length).toBeLessThanOrEqual(48)
      expect([...buckets.map((bucket) => bucket.from), from + ms]).toEqual([from, ...buckets.map(({ to }) => to)])
      expect(buckets.filter((bucket) => bucket.from >= bucket.to)).toEqual([])
    }),
    { numRuns: 300 },
  )
})
