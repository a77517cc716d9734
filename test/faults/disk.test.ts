import { execFileSync } from 'node:child_process'
import { rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { expect, test, vi } from 'vitest'
import { census, createSender, folderForTest, looping, noise, serve, whole, works } from './harness.ts'

const PATIENTLY = { timeout: 60_000, interval: 50 }
const inSmallDisk = (folder) => [
  'unshare',
  '-Urm',
  'sh',
  '-c',
  'mount -t tmpfs -o size=96m small "$0" && exec "$@"',
  folder,
]
const heavyTurns = () => createSender((number) => looping(number + 1, noise(number, 400_000)))

async function sendUntil(status, sender, server) {
  await vi.waitUntil(async () => (await sender.sendNext(server)) === status, { ...PATIENTLY, interval: 1 })
}

/** With no restart, it takes what it had refused. */
async function expectRecovery(sender, server) {
  await sender.finish(server)
  await sendUntil(200, sender, server)
  await vi.waitFor(async () => expect(await census(server)).toEqual(whole(sender.acknowledged.size)), PATIENTLY)
}

test('a full disk gives 503, and the server recovers by itself once there is room', async ({ skip }) => {
  skip(
    !works(...inSmallDisk(tmpdir()), 'true'),
    'This user may not mount a tmpfs in a namespace of its own (unshare -Urm).',
  )
  const data = folderForTest()
  const server = await serve(data, inSmallDisk(data))
  const sender = heavyTurns()
  const filler = `/proc/${server.pid}/root${data}/filler`

  for (let round = 0; round < 2; round++) {
    await sendUntil(200, sender, server)
    expect(() => writeFileSync(filler, Buffer.alloc(100 * 2 ** 20))).toThrow(/ENOSPC/)
    await sendUntil(503, sender, server)
    for (let more = 0; more < 5; more++) expect(await sender.sendNext(server)).toBe(503)
    await vi.waitFor(async () => expect((await server.request('GET', '/api/issues')).status).toBe(200), PATIENTLY)
    rmSync(filler)
    await expectRecovery(sender, server)
  }
  expect(server.output.stderr).toContain('No space left on device')
})

// Under this limit the write-ahead log fits and the database's own file does not, and a failed checkpoint is fatal.
test('a database that DuckDB has invalidated is opened again', async ({ skip }) => {
  skip(!works('prlimit', '--version'), 'It needs prlimit, from util-linux.')
  const data = folderForTest()
  const server = await serve(data, ['prlimit', `--fsize=${24 * 2 ** 20}:unlimited`])
  const sender = heavyTurns()
  await sendUntil(503, sender, server)
  await vi.waitUntil(async () => {
    await sender.sendNext(server)
    return /FATAL|invalidated/.test(server.output.stderr)
  }, PATIENTLY)
  await vi.waitFor(async () => expect((await server.request('GET', '/api/issues')).status).toBe(200), PATIENTLY)

  execFileSync('prlimit', ['--pid', String(server.pid), '--fsize=unlimited'])
  await expectRecovery(sender, server)
  await expect(serve(data)).rejects.toThrow(/is in use/)
  await server.stop('SIGKILL')
  expect(await census(await serve(data))).toEqual(whole(sender.acknowledged.size))
})

test('what is committed after a half-written commit outlasts a kill', async ({ skip }) => {
  skip(!works('prlimit', '--version'), 'It needs prlimit, from util-linux.')
  const data = folderForTest()
  const server = await serve(data, ['prlimit', `--fsize=${3 * 2 ** 20}:unlimited`])
  const sender = heavyTurns()
  await sendUntil(503, sender, server)
  execFileSync('prlimit', ['--pid', String(server.pid), '--fsize=unlimited'])
  await expectRecovery(sender, server)
  await server.stop('SIGKILL')
  expect(await census(await serve(data))).toEqual(whole(sender.acknowledged.size))
})
