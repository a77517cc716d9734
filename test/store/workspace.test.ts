import { DuckDBConnection } from '@duckdb/node-api'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { IN_MEMORY } from '../../store/duckdb/database.ts'
import { openWorkspace } from '../../store/duckdb/workspace.ts'

let workspace
beforeEach(async () => {
  workspace = await openWorkspace(IN_MEMORY)
})
afterEach(() => workspace.close())

const isStored = async (word) => (await workspace.search((text) => text.includes(word))).collections.size > 0

test('an update changes a value, and brings none back that is being removed', async () => {
  const notes = await workspace.collection('notes')
  await notes.put('a', 'first')
  await notes.update('a', 'second')
  expect([notes.items.get('a'), await isStored('second')]).toEqual(['second', true])
  await Promise.all([notes.remove('a'), notes.update('a', 'third')])
  expect([notes.items.size, await isStored('third')]).toEqual([0, false])
})

test('a collection that could not be loaded is tried again', async () => {
  const read = vi.spyOn(DuckDBConnection.prototype, 'runAndReadAll').mockRejectedValueOnce(new Error('IO Error'))
  await expect(workspace.collection('notes')).rejects.toThrow('IO Error')
  read.mockRestore()
  expect((await workspace.collection('notes')).items.size).toBe(0)
})
