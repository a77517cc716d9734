import pLimit from 'p-limit'
import type { Parameters } from '../statement.ts'
import type { Connect } from './database.ts'
import { select, transactional } from './rows.ts'

interface RecordAccess {
  rows<Row>(sql: string, parameters: Parameters): Promise<Row[]>
  /** One transaction at a time, since two writes of one key at once would conflict. */
  write: Connect
}

/** For one kind of record, whose writes take several statements. */
export function accessRecords(connect: Connect): RecordAccess {
  const oneAtATime = pLimit(1)
  return {
    rows: (sql, parameters) => connect((connection) => select(connection, sql, parameters)),
    write: (work) => oneAtATime(() => transactional(connect)(work)),
  }
}
