import type { Label, Labels } from '../labels.ts'
import type { Database } from './database.ts'
import { withInputs } from './inputs.ts'

const LABELS = 'SELECT * EXCEPT (edition, gone) FROM internal.labels'

export function createLabels(database: Database): Labels {
  return {
    set: (label) => database.put('labels', [{ ...label, labelledAt: Date.now() }]),
    remove: ({ turnId, name, author }) => database.put('labels', [{ turnId, name, author, gone: 1 }]),
    ofTurns: (turnIds) => readLabels(database, turnIds),
    async named(name, since) {
      const sql = `${LABELS} WHERE name = $name AND labelled_at >= $since ORDER BY labelled_at, turn_id, author`
      return withInputs(database, await database.select<Label>(sql, { name, since }))
    },
  }
}

export function readLabels(database: Database, turnIds: string[]): Promise<Label[]> {
  return database.select(`${LABELS} WHERE turn_id IN $turnIds ORDER BY labelled_at, turn_id, name, author`, { turnIds })
}
