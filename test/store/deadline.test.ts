import { once } from 'node:events'
import { setImmediate } from 'node:timers/promises'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { expect, test } from 'vitest'
import { deadlineIn } from '../../store/deadline.ts'

test('a deadline that is joined with another signal outlasts a garbage collection', async () => {
  setFlagsFromString('--expose-gc')
  const signal = AbortSignal.any([new AbortController().signal, deadlineIn(200)])
  const aborted = once(signal, 'abort')
  await setImmediate()
  runInNewContext('gc')()
  await aborted
  expect(signal.aborted).toBe(true)
}, 10_000)
