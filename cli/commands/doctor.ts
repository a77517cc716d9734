import type { ModelStatus } from '../../agent/providers/models.ts'
import { formatCount } from '../../store/format.ts'
import { type Client, callApi, type Destination, pendingTurns, withClient } from '../client.ts'
import { type Config, loadConfig, withSecrets } from '../config.ts'
import { checkNotInUse, type FolderInUseError, hasData } from '../data-folder.ts'
import { type Check, problemOf } from '../doctor/check.ts'
import { checkDataFolder, checkPorts } from '../doctor/machine.ts'
import { checkModels, checkRules, checkTraces, NOTHING_ARRIVED } from '../doctor/product.ts'
import { checkRefusals } from '../doctor/refusals.ts'
import { UsageError } from '../errors.ts'
import { keyLeftIn } from '../local-key.ts'
import { createModels } from '../models.ts'
import { VERSION } from '../package.ts'
import { paint, print, printable } from '../terminal.ts'

export type DoctorOptions = Destination & { port: number; grpcPort: number; json?: boolean }

const COLOURS = { ok: 'green', note: 'yellow', problem: 'red' } as const

export async function doctor(options: DoctorOptions): Promise<void> {
  const checks: Check[] = []
  await examine(options, (...found) => checks.push(...found))
  if (checks.some(({ state }) => state === 'problem')) process.exitCode = 1
  if (options.json) return print(JSON.stringify({ version: VERSION, node: process.version, checks }, null, 2))
  print(`Tracehound ${VERSION} on Node ${process.version}\n`)
  for (const { subject, state, text, fix } of checks) {
    const lines = printable([text, fix].filter(Boolean).join('\n')).replaceAll('\n', `\n${' '.repeat(18)}`)
    print(`${paint(COLOURS[state], state.padEnd(7))}  ${subject.padEnd(8)} ${lines}`)
  }
}

type Tell = (...checks: Check[]) => void

async function examine(options: DoctorOptions, tell: Tell): Promise<void> {
  const { data, key, port, grpcPort } = options
  if (options.server) return checkData(options, tell)

  const server = await serverHolding(data)
  const config = readConfig(options, { needsSecrets: !server }, tell)
  tell(await checkDataFolder(data))
  if (server) return checkData({ data, server, key: key || (await keyLeftIn(data)) }, tell)

  tell(...(await checkPorts(port, grpcPort)))
  if (config) tell(checkModels(createModels(process.env, () => config.models).status()))
  if (!hasData(data)) tell(NOTHING_ARRIVED)
  else if (config) await checkData(options, tell)
}

function serverHolding(data: string): Promise<string | undefined> {
  return checkNotInUse(data).then(
    () => undefined,
    (error: FolderInUseError) => error.serverUrl,
  )
}

/** A server that runs already has the alerts' secrets in its own environment. */
function readConfig(
  { config: file }: DoctorOptions,
  { needsSecrets }: { needsSecrets: boolean },
  tell: Tell,
): Config | undefined {
  try {
    return needsSecrets ? withSecrets(loadConfig(file)) : loadConfig(file)
  } catch (error) {
    tell(problemOf('config', error))
    return undefined
  }
}

async function checkData(destination: Destination, tell: Tell): Promise<void> {
  try {
    await withClient(destination, { create: false }, async (client) => {
      if (destination.server) await checkServer(client, tell)
      tell(...(await checkTraces(client)), ...(await checkRules(client)))
    })
  } catch (error) {
    if (!(error instanceof UsageError)) throw error
    tell(problemOf(destination.server ? 'port' : 'folder', error))
  }
}

/** Its models are those of its own environment. */
async function checkServer(client: Client, tell: Tell): Promise<void> {
  const waiting = await pendingTurns(client)
  const backlog = waiting > 0 ? `, with ${formatCount(waiting, 'turn')} to scan` : ''
  tell({ subject: 'port', state: 'ok', text: `A server is running at ${client.name}${backlog}.` })
  tell(checkModels(await callApi<ModelStatus>(client, '/api/assistant')))
  tell(...(await checkRefusals(client)))
}
