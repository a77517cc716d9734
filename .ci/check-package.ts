// Installs the packed form in an empty folder, and uses it as a stranger would.
// With an argument it installs that instead, such as git+file:///path/to/a/clone.
import assert from 'node:assert/strict'
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

const DEMO_MS = 300_000
const folder = mkdtempSync(join(tmpdir(), 'tracehound-package-'))
const bin = join(folder, 'node_modules', '.bin', 'tracehound')
const inFolder = { cwd: folder, env: { PATH: dirname(process.execPath) } }
const tracehound = (...args: string[]): string => execFileSync(bin, args, { ...inFolder, encoding: 'utf8' })
const npm = (cwd: string, ...args: string[]): string =>
  execFileSync('npm', [...args, '--loglevel=error'], { cwd, encoding: 'utf8' })

function install(given: string | undefined): void {
  if (!given) npm('.', 'pack', '--pack-destination', folder)
  const source = given ?? join(folder, readdirSync(folder)[0] ?? '')
  writeFileSync(join(folder, 'package.json'), '{ "private": true }')
  npm(folder, 'install', '--engine-strict', '--no-audit', '--no-fund', source)
}

function checkHelp(path: string[] = []): void {
  const help = tracehound(...path, '--help')
  assert.match(help, /\nExamples:\n {2}tracehound /, `tracehound ${path.join(' ')} --help has no example`)
  const commands = /\nCommands:\n(.*?)(\n\n|$)/s.exec(help)?.[1] ?? ''
  for (const [, name = ''] of commands.matchAll(/^ {2}([a-z-]+)/gm)) if (name !== 'help') checkHelp([...path, name])
}

async function checkServer(url: string, traces: string): Promise<void> {
  const get = async <Answer>(path: string): Promise<Answer> => (await fetch(url + path)).json() as Promise<Answer>
  const page = await (await fetch(`${url}/issues`)).text()
  const script = await fetch(new URL(/<script[^>]* src="([^"]+)"/.exec(page)?.[1] ?? '/none', url))
  assert.match(script.headers.get('content-type') ?? '', /javascript/, 'The web app is not served')

  assert.match(tracehound('import', traces), /^Imported \d+ spans/)
  assert.match(tracehound('issues', '--json'), /tool-loop/)
  assert.match(tracehound('doctor'), /ok +port +A server is running/)

  const { prompts } = await get<{ prompts: { name: string }[] }>('/api/prompts')
  for (const skill of ['agent', 'evals'].flatMap((part) => readdirSync(join(part, 'skills'))))
    assert.ok(
      skill.endsWith('.ts') || prompts.some(({ name }) => name === `skill-${skill}`),
      `The skill ${skill} is not loaded`,
    )

  await fetch(`${url}/api/demo`, { method: 'PUT' })
  for (const until = Date.now() + DEMO_MS; ; await sleep(500)) {
    const { state, failure } = await get<{ state: string; failure: string | null }>('/api/demo')
    if (state === 'loaded') break
    assert.ok(state !== 'failed' && Date.now() < until, `The demo did not load: ${failure ?? state}`)
  }
}

try {
  install(process.argv[2])
  assert.equal(tracehound('--version').trim(), JSON.parse(readFileSync('package.json', 'utf8')).version)
  checkHelp()
  const traces = resolve('test/fixtures/captures/vercel-ai-7')
  assert.match(tracehound('scan', traces), /tool-loop/)

  const server = spawn(bin, ['serve', '--port', '0', '--grpc-port', '0'], {
    ...inFolder,
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  const ended = once(server, 'close')
  try {
    const [said] = await Promise.race([once(server.stdout, 'data'), ended])
    await checkServer(/running at (\S+)/.exec(String(said))?.[1] ?? assert.fail('The server did not start'), traces)
  } finally {
    server.kill()
    await ended
  }
  console.log('The installed package serves, ingests, scans, loads its skills and runs the demo.')
} finally {
  rmSync(folder, { recursive: true, force: true })
}
