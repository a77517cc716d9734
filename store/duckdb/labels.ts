import type { DuckDBConnection } from '@duckdb/node-api'
import pLimit from 'p-limit'
import type { Label, Labels } from '../labels.ts'
import type { Parameters } from '../statement.ts'
import type { Connect } from './database.ts'
import { execute, select } from './rows.ts'

export function createLabels(connect: Connect): Labels {
  // Two writes of one key at once would conflict, as a double click's do.
  const oneAtATime = pLimit(1)
  const write = (sql: string, parameters: Parameters): Promise<void> =>
    oneAtATime(() => connect((connection) => execute(connection, sql, parameters)))

  return {
    set: ({ project, turnId, name, author, good, note }) =>
      write(
        `INSERT OR REPLACE INTO internal.labels (project, turn_id, name, author, good, note, labelled_at)
         VALUES ($project, $turnId, $name, $author, $good, $note, epoch_ms($now))`,
        { project, turnId, name, author, good, now: Date.now(), note: note?.toWellFormed() ?? null },
      ),
    remove: ({ turnId, name, author }) =>
      write('DELETE FROM internal.labels WHERE turn_id = $turnId AND name = $name AND author = $author', {
        turnId,
        name,
        author,
      }),
    ofTurns: (turnIds) => connect((connection) => readLabels(connection, turnIds)),
    named: (name, since) =>
      connect((connection) =>
        select(
          connection,
          `SELECT l.*, session_id, left(input, 300) AS input FROM internal.labels l JOIN internal.turns USING (turn_id)
           WHERE l.name = $name AND labelled_at >= epoch_ms($since) ORDER BY labelled_at, turn_id, author`,
          { name, since },
        ),
      ),
  }
}

export function readLabels(connection: DuckDBConnection, turnIds: string[]): Promise<Label[]> {
  return select(
    connection,
    'FROM internal.labels WHERE turn_id IN (SELECT unnest($turnIds)) ORDER BY labelled_at, turn_id, name, author',
    { turnIds },
  )
}
