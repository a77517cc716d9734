import { expect, test } from 'vitest'
import { chanceOfSplit, kappaOf } from '../../evals/evaluators/kappa.ts'
import { mix } from '../../evals/evaluators/queue.ts'
import { times } from '../support/traces.ts'

const of = ([bothPass, falseAlarms, missed, bothFail]) => kappaOf({ bothPass, falseAlarms, missed, bothFail })

// The value is scikit-learn 1.9.1's cohen_kappa_score on the pairs of the table. The ends are kappa_low and kappa_upp
// of statsmodels 0.15.0's cohens_kappa(table + 1), cut at -1 and 1.
test.each([
  [[20, 5, 10, 15], 0.4, 0.126906, 0.613835],
  [[45, 3, 2, 12], 0.775036, 0.521565, 0.912952],
  [[900, 20, 30, 50], 0.639769, 0.54274, 0.726097],
  [[25, 25, 25, 25], 0, -0.19219, 0.19219],
  [[10, 0, 0, 10], 1, 0.612183, 1],
  [[0, 10, 10, 0], -1, -1, -0.612183],
  [[30, 0, 10, 0], 0, -0.153798, 0.294643],
  [[1, 0, 0, 1], 1, -0.421057, 1],
  [[0, 7, 0, 0], 0, -0.544894, 0.215482],
])('kappa of %j', (table, value, low, high) => {
  const near = (number) => expect.closeTo(number, 4)
  expect(of(table)).toEqual({ value: near(value), low: near(low), high: near(high) })
})

test('there is no kappa where scikit-learn gives NaN, or without labels', () => {
  expect([of([12, 0, 0, 0]), of([0, 0, 0, 12]), of([0, 0, 0, 0])]).toEqual([null, null, null])
})

test('the interval holds the true kappa at least 93 times in 100, over every table of 20 and of 40 labels', () => {
  const factorial = (n) => (n > 1 ? n * factorial(n - 1) : 1)
  const truths = [
    [45, 5, 5, 45],
    [48, 2, 2, 48],
    [35, 15, 15, 35],
    [70, 10, 5, 15],
    [25, 25, 25, 25],
    [50, 2, 20, 28],
  ]
  for (const n of [20, 40]) {
    const tables = times(n + 1, (a) => times(n + 1 - a, (b) => times(n + 1 - a - b, (c) => [[a, b, c, n - a - b - c]])))
    for (const percents of truths) {
      const truth = of(percents).value
      const chanceOf = (table) =>
        table.reduce(
          (product, count, cell) => (product * (percents[cell] / 100) ** count) / factorial(count),
          factorial(n),
        )
      const holding = tables.filter((table) => of(table)?.low <= truth && truth <= of(table).high)
      const coverage = holding.reduce((sum, table) => sum + chanceOf(table), 0)
      expect(coverage, `${percents} at ${n}`).toBeGreaterThan(0.93)
      expect(coverage, `${percents} at ${n}`).toBeLessThan(0.98)
    }
  }
})

// From SciPy 1.17.1: binomtest(fixed, fixed + broken).pvalue. With no change at all, it is 1 by definition.
test.each([
  [6, 0, 0.03125],
  [0, 5, 0.0625],
  [9, 2, 0.06542969],
  [3, 3, 1],
  [40, 22, 0.03001586],
  [0, 0, 1],
])('%i fixed against %i broken', (fixed, broken, chance) => {
  expect(chanceOfSplit(fixed, broken)).toBeCloseTo(chance, 7)
})

test('no place in a round is more likely to hold a suspect, also when there are few', () => {
  const candidates = (suspects) => times(20 + suspects, (index) => ({ turnId: index, isSuspect: index >= 20 }))
  for (const [suspects, share] of [
    [4, 0.2],
    [20, 0.5],
  ]) {
    const rounds = times(2000, () => [mix(candidates(suspects)).map((turnId) => turnId >= 20)])
    // Over 7 standard errors.
    for (let place = 0; place < 20; place++)
      expect(Math.abs(rounds.filter((round) => round[place]).length / 2000 - share)).toBeLessThan(0.08)
  }
  const counts = times(50, () => mix(candidates(20)).filter((turnId) => turnId >= 20).length)
  expect(new Set(counts).size).toBeGreaterThan(1)
})
