import { expect, test } from 'vitest'
import { z } from 'zod'
import { definePlannedTool } from '../../agent/harness/planned-tool.ts'

function numbering() {
  let next = 1
  return definePlannedTool({
    name: 'save',
    description: 'Saves the next version.',
    input: z.object({ name: z.string() }),
    propose: async ({ name }) => ({ action: `Save ${name} as version ${next}`, plan: next++ }),
    run: async (version, { name }) => ({ value: { name, version } }),
  })
}

test('calls that wait at once, with equal arguments, each run the plan that was shown for them', async () => {
  const tool = numbering()
  const [first, second] = [{ name: 'a' }, { name: 'a' }]
  expect(await tool.approval(first)).toBe('Save a as version 1')
  expect(await tool.approval(second)).toBe('Save a as version 2')
  expect(await tool.run(second, {})).toEqual({ value: { name: 'a', version: 2 } })
  expect(await tool.run(first, {})).toEqual({ value: { name: 'a', version: 1 } })
})

test('a call that was shown to nobody does not run', async () => {
  await expect(numbering().run({ name: 'a' }, {})).rejects.toThrow('before its approval')
})
