import { text } from 'node:stream/consumers'
import { formatCount } from '../../store/format.ts'
import type { SqlResult } from '../../store/sql.ts'
import { callApi, type Destination, withClient } from '../client.ts'
import { paint, print, resultLines, warn } from '../terminal.ts'

export async function sql(statement: string, options: Destination & { json?: boolean }): Promise<void> {
  const body = { sql: statement === '-' ? await text(process.stdin) : statement }
  const result = await withClient(options, { create: false }, (client) => callApi<SqlResult>(client, '/api/sql', body))
  if (options.json) return print(JSON.stringify(result))

  const { columns, rows, truncated } = result
  const [heading = '', ...lines] = resultLines(columns, rows)
  print([paint('bold', heading), ...lines].join('\n'))
  print(paint('dim', `(${formatCount(rows.length, 'row')})`))
  if (truncated) warn('The result was cut off here. Narrow the query, or page through it with LIMIT and OFFSET.')
}
