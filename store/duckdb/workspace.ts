import pLimit from 'p-limit'
import type { Parameters } from '../statement.ts'
import type { Collection, Journal, Workspace } from '../workspace.ts'
import { openDatabase } from './database.ts'
import { WORKSPACE_MIGRATIONS } from './migrations.ts'
import { execute, inTransaction, select } from './rows.ts'
import { withUpkeep } from './upkeep.ts'

export async function openWorkspace(path: string): Promise<Workspace> {
  const { connect, close, upkeep } = await withUpkeep(path, () => openDatabase(path, WORKSPACE_MIGRATIONS))
  // Two writes to one key at the same time would conflict.
  const oneAtATime = pLimit(1)
  const write = (sql: string, parameters: Parameters): Promise<void> =>
    oneAtATime(() => connect((connection) => execute(connection, sql, parameters)))

  const read = <Row>(sql: string, parameters: Parameters): Promise<Row[]> =>
    connect((connection) => select<Row>(connection, sql, parameters))

  const journal: Journal = {
    append: (log, seq, entry) =>
      write('INSERT INTO internal.entries VALUES ($log, $seq, $value)', { log, seq, value: JSON.stringify(entry) }),
    async read(log) {
      const rows = await read<{ value: string }>('SELECT value FROM internal.entries WHERE log = $log ORDER BY seq', {
        log,
      })
      return rows.map(({ value }) => JSON.parse(value))
    },
    saveFile: (log, name, text) =>
      write('INSERT INTO internal.files VALUES ($log, $name, $text)', { log, name, text: text.toWellFormed() }),
    async readFile(log, name) {
      const sql = 'SELECT text FROM internal.files WHERE log = $log AND name = $name ORDER BY rowid DESC LIMIT 1'
      return (await read<{ text: string }>(sql, { log, name }))[0]?.text ?? null
    },
    async remove(log) {
      for (const table of ['files', 'entries']) await write(`DELETE FROM internal.${table} WHERE log = $log`, { log })
    },
  }

  async function load<Value>(collection: string): Promise<Collection<Value>> {
    const rows = await read<{ key: string; value: string }>(
      'FROM internal.documents WHERE collection = $collection ORDER BY key',
      { collection },
    )
    const items = new Map<string, Value>(rows.map(({ key, value }) => [key, JSON.parse(value)]))
    return {
      items,
      async put(key: string, value: Value): Promise<void> {
        await write('INSERT OR REPLACE INTO internal.documents VALUES ($collection, $key, $value)', {
          collection,
          key,
          value: JSON.stringify(value),
        })
        items.set(key, value)
      },
      async update(key: string, value: Value): Promise<void> {
        await write('UPDATE internal.documents SET value = $value WHERE collection = $collection AND key = $key', {
          collection,
          key,
          value: JSON.stringify(value),
        })
        if (items.has(key)) items.set(key, value)
      },
      async remove(key: string): Promise<void> {
        await write('DELETE FROM internal.documents WHERE collection = $collection AND key = $key', {
          collection,
          key,
        })
        items.delete(key)
      },
    }
  }

  const loaded = new Map<string, Promise<Collection<unknown>>>()

  return {
    journal,
    upkeep,
    close: () => oneAtATime(close),
    collection<Value>(name: string): Promise<Collection<Value>> {
      const loading = loaded.get(name) ?? load(name)
      loaded.set(name, loading)
      // The store may only have been down for a moment.
      loading.catch(() => loaded.delete(name))
      return loading as Promise<Collection<Value>>
    },
    search: (test) =>
      connect(async (connection) => {
        const found = { collections: new Set<string>(), logs: new Set<string>() }
        const result = await connection.stream(`
          SELECT 'collections', collection, key || ' ' || value FROM internal.documents
          UNION ALL SELECT 'logs', log, value FROM internal.entries UNION ALL SELECT 'logs', log, text FROM internal.files`)
        for await (const rows of result.yieldRows())
          for (const [kind, name, text] of rows as [keyof typeof found, string, string][])
            if (!found[kind].has(name) && test(text)) found[kind].add(name)
        return found
      }),
    revise: (log, { entries, files }) =>
      oneAtATime(() =>
        connect((connection) =>
          inTransaction(connection, async () => {
            const run = (sql: string, parameters: Parameters = {}): Promise<void> =>
              execute(connection, sql, { log, ...parameters })
            await run('DELETE FROM internal.entries WHERE log = $log')
            await run('INSERT INTO internal.entries SELECT $log, unnest($seqs)::INTEGER, unnest($values)', {
              seqs: [...entries.keys()].map(String),
              values: [...entries.values()].map((entry) => JSON.stringify(entry)),
            })
            await run('DELETE FROM internal.files WHERE log = $log AND name IN (SELECT unnest($names))', {
              names: [...files.keys()],
            })
            for (const [name, text] of files)
              if (text !== null) await run('INSERT INTO internal.files VALUES ($log, $name, $text)', { name, text })
          }),
        ),
      ),
  }
}
