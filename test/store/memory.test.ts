import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { openDatabase } from '../../store/duckdb/database.ts'
import { select } from '../../store/duckdb/rows.ts'
import { SqlError } from '../../store/sql.ts'
import { scratchFolder } from '../support/server.ts'

test('our own work that cannot fit in the memory limit gets a higher one for a while', async () => {
  const folder = scratchFolder()
  const { connect, close } = await openDatabase(join(folder.path, 'any.duckdb'), [])
  onTestFinished(() => close().then(folder.remove))
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  onTestFinished(() => void vi.useRealTimers())
  const limitOn = async (connection) => (await select(connection, "SELECT current_setting('memory_limit') AS it"))[0].it
  const tooLarge = 'Out of Memory Error: failed to allocate data of size 256.0 MiB (300 MiB/512.0 MiB used)'
  const needy = (error) => async (connection) => {
    if ((await limitOn(connection)) === '512.0 MiB') throw error
    return limitOn(connection)
  }

  await expect(connect(needy(new SqlError(tooLarge, 'Narrow it.')))).rejects.toThrow(SqlError)
  expect(await connect(needy(new Error(tooLarge)))).toBe('1.0 GiB')
  await vi.advanceTimersByTimeAsync(60_000)
  await vi.waitFor(async () => expect(await connect(limitOn)).toBe('512.0 MiB'), { timeout: 30_000 })
})
