// ClickHouse's embedded engine behind as much of the HTTP interface as its client uses. Statements pass untouched.
// It has no users, so it checks no password. Arguments: a folder for the data, and then any for the engine.
import { createServer } from 'node:http'
import { createRequire } from 'node:module'
import { text } from 'node:stream/consumers'
import { CHDB } from './engine.ts'

const { Session } = createRequire(import.meta.url)(CHDB)
const [folder, ...connectionArgs] = process.argv.slice(2)
const NO_SETTINGS = ['query', 'query_id', 'database', 'wait_end_of_query']
const quoted = (value: string) => `'${value.replace(/['\\]/g, '\\$&')}'`

// The engine stops with its last session.
const keeper = new Session(folder, { connectionArgs })

const server = createServer(async (request, response) => {
  const { searchParams } = new URL(request.url, 'http://localhost')
  // A session of its own, since settings last as long as one does.
  const session = new Session(folder, { connectionArgs })
  try {
    const statement = [searchParams.get('query'), await text(request)].filter(Boolean).join('\n')
    const settings = [...searchParams].filter(([name]) => !NO_SETTINGS.includes(name))
    if (searchParams.has('database')) session.query(`USE ${searchParams.get('database')}`)
    if (settings.length > 0) session.query(`SET ${settings.map(([name, value]) => `${name} = ${quoted(value)}`)}`)
    response.end((await session.queryAsync(statement, { format: 'TabSeparated' })).bytes())
  } catch (error) {
    response.writeHead(500, { 'x-clickhouse-exception-code': String(error.clickhouseCode) }).end(error.message)
  } finally {
    session.close()
  }
})
server.keepAliveTimeout = 30_000
server.listen(0, '127.0.0.1', () => process.send(server.address().port))
process.on('disconnect', () => {
  keeper.close()
  process.exit()
})
