import type { ModelStatus } from '../../agent/providers/models.ts'
import { formatCount } from '../../store/format.ts'
import { type Client, callApi, type Destination, pendingTurns, withClient } from '../client.ts'
import { type Config, loadConfig, withSecrets } from '../config.ts'
import { hasData } from '../data-folder.ts'
import { type Check, problemOf } from '../doctor/check.ts'
import { checkDataFolder, checkPorts } from '../doctor/machine.ts'
import { checkModels, checkRules, checkTraces, NOTHING_ARRIVED } from '../doctor/product.ts'
import { checkRefusals } from '../doctor/refusals.ts'
import { UsageError } from '../errors.ts'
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
  const { server, data, port, grpcPort } = options
  const config = server ? undefined : readConfig(options, tell)
  if (!server) tell(await checkDataFolder(data))

  async function withoutServer(): Promise<void> {
    tell(...(await checkPorts(port, grpcPort)))
    if (config) tell(checkModels(createModels(process.env, () => config.models).status()))
  }

  if (!server && (!config || !hasData(data))) {
    await withoutServer()
    return hasData(data) ? undefined : tell(NOTHING_ARRIVED)
  }
  try {
    await withClient(options, { create: false }, async (client) => {
      await (client.name === data ? withoutServer() : checkServer(client, tell))
      tell(...(await checkTraces(client)), ...(await checkRules(client)))
    })
  } catch (error) {
    if (!(error instanceof UsageError)) throw error
    tell(problemOf(server ? 'port' : 'folder', error))
  }
}

function readConfig({ config: file }: DoctorOptions, tell: Tell): Config | undefined {
  try {
    return withSecrets(loadConfig(file))
  } catch (error) {
    tell(problemOf('config', error))
    return undefined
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
