import { expect, test } from 'vitest'
import { parseConfig, withSecrets } from '../../cli/config.ts'

test.each([
  ['localhost/hook', 'it must be an address that begins with http:// or https://'],
  ['http://ana:dummy@127.0.0.1/hook', 'it cannot hold a user name or password'],
])('an alert target at %s, which nothing could be sent to, is refused', (url, problem) => {
  const config = parseConfig({ alerts: [{ type: 'slack', name: 'pager', url }] })
  expect(() => withSecrets(config)).toThrow(`The url of the alert target pager cannot be used: ${problem}.`)
})
