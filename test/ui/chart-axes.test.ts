import { expect, test } from 'vitest'
import { axisOf } from '../../web/charts/axis.ts'
import { reachOf, ticksFor } from '../../web/charts/scale.ts'

test.each([
  [[0.31], false, [0, 0.1, 0.2, 0.3, 0.4]],
  [[1], true, [0, 1]],
  [[-12, 30], true, [-20, 0, 20, 40]],
  [[-3], true, [-3, -2, -1, 0]],
  [[], false, [0, 0.5, 1]],
  [reachOf([5, -1, 2]), true, [-2, 0, 2, 4, 6, 8]],
])('the ticks for %j are round, and end just past the data', (values, isWhole, ticks) => {
  expect(ticksFor(values, { isWhole })).toEqual(ticks)
})

test('times are sorted and placed by their distance, and a tick falls on midnight', () => {
  const at = (hour) => new Date(2026, 0, 10, hour).getTime()
  const hours = [...Array.from({ length: 24 }, (_, index) => 36 - index), Number.NaN, 1]
  const { places, slot, ticks, formatTick } = axisOf(hours, { time: at })
  expect(places.slice(0, 2).map(({ point }) => point)).toEqual([1, 13])
  expect(slot).toBeCloseTo(1 / 36)
  expect(ticks.map(formatTick)).toEqual(['18:00', 'Jan 11', '06:00', '12:00'])
})
