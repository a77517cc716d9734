import { once } from 'node:events'
import { existsSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { create } from 'tar'
import { FORMATS } from '../../store/duckdb/formats.ts'
import { startModelServer } from '../support/model-server.ts'
import { pathOf } from '../support/process.ts'
import { readAnswers } from './answers.ts'
import { fill } from './fill.ts'
import { kindsMissingFrom, LEFT_EMPTY, tracesOfMachineIn } from './inspect.ts'

// Writes the fixture of this version's formats. See README.md.

const name = `telemetry-${FORMATS.telemetry}-workspace-${FORMATS.workspace}`
const [archive, json] = ['tar.gz', 'json'].map((ending) => pathOf(`test/released/${name}.${ending}`))

if (existsSync(archive) || existsSync(json)) {
  console.error(`There is a fixture ${name} already, and a released one is never written again.`)
  process.exit(1)
}

const data = mkdtempSync(join(tmpdir(), 'tracehound-'))
const model = await startModelServer('compatible')
const receiver = createServer((_, response) => response.end()).listen(0, '127.0.0.1')
await once(receiver, 'listening')
try {
  const target = { url: `http://127.0.0.1:${receiver.address().port}/hook`, secret: 'dummy-secret' }
  const answers = JSON.stringify(await fill(data, { model, target, read: readAnswers }), null, 2)
  const missing = await kindsMissingFrom(data)
  if (missing.length > 0) throw new Error(`These are empty, so add them to fill.ts: ${missing.join(', ')}`)
  const traces = await tracesOfMachineIn(data, answers)
  if (traces.length > 0) throw new Error(`The folder names this machine: ${traces.join(', ')}`)

  const files = readdirSync(data).filter((file) => file !== 'server-url')
  await create({ file: archive, cwd: data, gzip: { level: 9 }, portable: true }, files)
  writeFileSync(json, `${answers}\n`)
  console.log(`Wrote ${name}.tar.gz (${statSync(archive).size} bytes) with ${files.join(', ')}, and ${name}.json.`)
  console.log(`Collections left empty: ${LEFT_EMPTY.join(', ')}.`)
} finally {
  receiver.close()
  rmSync(data, { recursive: true, force: true })
  await model.close()
}
