import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { afterAll, expect, test } from 'vitest'
import { pageRoutes } from '../../api/pages.ts'
import { scratchFolder } from '../support/server.ts'

const folder = scratchFolder()
afterAll(folder.remove)

const script = 'console.log(1)\n'.repeat(500)
mkdirSync(join(folder.path, 'assets'))
writeFileSync(join(folder.path, 'assets', 'app-1a2b.js'), script)
writeFileSync(join(folder.path, 'index.html'), '<html><head></head><body>app</body></html>')

const pages = pageRoutes(folder.path)
const get = (path) => pages.request(path, { headers: { 'accept-encoding': 'gzip' } })
const unzipped = async (response) => gunzipSync(await response.arrayBuffer()).toString()

test('an asset is compressed and cached for good, and a missing one is neither cached nor a page', async () => {
  const asset = await get('/assets/app-1a2b.js')
  expect(asset.headers.get('cache-control')).toContain('immutable')
  expect(await unzipped(asset)).toBe(script)
  const missing = await get('/assets/app-0000.js')
  expect([missing.status, missing.headers.get('cache-control')]).toEqual([404, null])
})

test('each page has a strict policy, with a nonce of its own for styles only', async () => {
  const nonces = new Set()
  for (const path of ['/', '/sql', '/sessions/a%2Fb']) {
    const page = await get(path)
    const [, nonce] = /nonce="(.+?)"/.exec(await unzipped(page))
    nonces.add(nonce)
    const policy = page.headers.get('content-security-policy')
    expect(policy).toContain(`default-src 'self'; style-src 'self' 'nonce-${nonce}'; object-src 'none'`)
    expect(policy).not.toMatch(/unsafe|script-src/)
    expect(page.headers.get('cache-control')).toBe('no-cache')
  }
  expect(nonces.size).toBe(3)
})
