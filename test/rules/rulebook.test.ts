import { expect, test } from 'vitest'
import { parseConfig } from '../../cli/config.ts'
import { openInMemory } from '../../cli/data-folder.ts'
import { openRulebook } from '../../rules/rulebook.ts'
import { SqlError } from '../../store/sql.ts'
import { agentTurn, assemble, say } from '../support/traces.ts'

test('a rule that was paused is tried again after a restart, on the turns that it missed too', async () => {
  const { telemetry, workspace } = await openInMemory()
  let queries = 0
  const runOnTurns = async () => {
    queries++
    throw new SqlError('too slow', '', 'timeout')
  }
  const open = () =>
    openRulebook({
      telemetry: { ...telemetry, sql: { ...telemetry.sql, runOnTurns } },
      workspace,
      config: parseConfig({}),
      onChange: () => undefined,
      onBug: (error) => expect.fail(String(error)),
    })
  const rulebook = await open()
  await rulebook.save({ id: 'slow', sql: 'SELECT 1', severity: 'low', enabled: true })
  for (const _ of [1, 2, 3]) await rulebook.current().check([assemble(agentTurn([say('Hi.')]))])
  expect(queries).toBe(2)

  const restarted = await open()
  expect([restarted.failureOf('slow'), restarted.current().id === rulebook.current().id]).toEqual([null, false])
  expect((await open()).current().id).toBe(restarted.current().id)
  await Promise.all([telemetry.close(), workspace.close()])
})
