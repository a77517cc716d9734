import { expect, test } from 'vitest'
import { refusedReasoning } from '../../../agent/providers/refused-reasoning.ts'

test('forgets the refused reasoning that was met longest ago', () => {
  const [a, b, c] = ['a', 'b', 'c'].map((native) => ({ role: 'assistant', text: '', calls: [], native }))
  const refused = refusedReasoning(2)
  refused.remember([a, b])
  refused.leaveOut([a])
  refused.remember([c])
  expect(refused.leaveOut([a, b, c]).map(({ native }) => native)).toEqual([undefined, 'b', undefined])
})
