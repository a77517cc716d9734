import { unescape as decode } from 'node:querystring'

/** Where the telemetry is, and how to get in. */
export interface Address {
  /** Of ClickHouse's HTTP interface. */
  url: string
  username: string
  password: string
  /** It holds the views. The tables are in a second one, whose name ends in `_internal`. */
  database: string
  cluster: string | undefined
  /** Other people's SQL runs as a user of its own, which the main node makes. */
  hasReader: boolean
}

const FORM = 'clickhouse://USER:PASSWORD@HOST:8123/DATABASE'
const PORTS: Record<string, string> = { 'clickhouse:': '8123', 'clickhouses:': '8443' }
const NATIVE_PORTS = ['9000', '9440']

/** No error quotes the text, which may hold a password. */
export function parseAddress(text: string): Address {
  const given = URL.parse(text.trim())
  const defaultPort = given && PORTS[given.protocol]
  if (!given?.hostname || !defaultPort)
    throw new Error(`expected ${FORM}, or clickhouses:// for TLS. Write / ? # in a password as %2F %3F %23`)
  if (NATIVE_PORTS.includes(given.port))
    throw new Error(`port ${given.port} is for ClickHouse's native protocol. Use its HTTP port, mostly ${defaultPort}`)
  const database = given.pathname.replace(/^\/|\/$/g, '') || 'tracehound'
  if (!/^[a-z_]\w*$/i.test(database)) throw new Error("the database's name may have only letters, digits and _")
  const { cluster, reader, ...others } = Object.fromEntries(given.searchParams)
  if (Object.keys(others).length > 0 || (reader ?? 'none') !== 'none')
    throw new Error('the options are cluster=NAME and reader=none')
  return {
    url: `${given.protocol === 'clickhouses:' ? 'https' : 'http'}://${given.hostname}:${given.port || defaultPort}`,
    username: decode(given.username) || 'default',
    password: decode(given.password),
    database,
    cluster: cluster || undefined,
    hasReader: reader === undefined,
  }
}

/** For messages and logs. */
export function describeAddress({ url, database }: Address): string {
  return `${url}/${database}`
}
