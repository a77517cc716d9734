import { expect, test } from 'vitest'
import { parseAddress } from '../../store/clickhouse/address.ts'

test.each([
  [
    'clickhouse://db.example.com',
    { url: 'http://db.example.com:8123', username: 'default', password: '', database: 'tracehound', hasReader: true },
  ],
  [
    ' ClickHouses://ana:p%2Fa+s@s%@[::1]/traces/ ',
    { url: 'https://[::1]:8443', username: 'ana', password: 'p/a+s@s%', database: 'traces' },
  ],
  ['clickhouse://db:18123/t?cluster=east&reader=none', { url: 'http://db:18123', cluster: 'east', hasReader: false }],
])('reads %s', (text, address) => {
  expect(parseAddress(text)).toMatchObject(address)
})

test.each([
  ['http://ana:hunter2@db:8123', 'expected clickhouse://'],
  ['clickhouse://ana:hunter2/x@db', 'in a password'],
  ['clickhouse://ana:hunter2@db:9000', 'HTTP port'],
  ['clickhouse://ana:hunter2@db/my-traces', 'only letters'],
  ['clickhouse://ana:hunter2@db?secure=true', 'the options are'],
])('refuses %s, without quoting it', (text, message) => {
  expect(() => parseAddress(text)).toThrow(message)
  expect(() => parseAddress(text)).not.toThrow('hunter2')
})
