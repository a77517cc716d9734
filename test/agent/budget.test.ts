import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { createBudget } from '../../agent/harness/budget.ts'

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

const start = () => createBudget({ maxSteps: 25, maxTokens: 1e6, maxSeconds: 100 }, new AbortController().signal)

test.each([
  [1, 81],
  [30, 60],
])('with steps of %i s, the last of 100 s begins at %i s', (stepSeconds, lastAt) => {
  const budget = createBudget({ maxSteps: 200, maxTokens: 1e6, maxSeconds: 100 }, new AbortController().signal)
  let now = 0
  for (; !budget.takeStep(); now += stepSeconds) vi.advanceTimersByTime(stepSeconds * 1000)
  expect(now).toBe(lastAt)
})

test('a wait for approval is not held against the time', async () => {
  const budget = start()
  await budget.paused(async () => vi.advanceTimersByTime(500_000))
  vi.advanceTimersByTime(99_000)
  expect(budget.signal.aborted).toBe(false)
  vi.advanceTimersByTime(1000)
  expect(budget.signal.aborted).toBe(true)
})
