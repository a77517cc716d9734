import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Refusal } from '../../agent/refusal.ts'
import { UsageError } from '../errors.ts'
import { createLog } from '../log.ts'
import { type RunningServer, type ServerOptions, startServer } from '../server.ts'

type Options = Pick<ServerOptions, 'config' | 'env'> & Partial<Pick<ServerOptions, 'host' | 'port' | 'grpcPort'>>

/** A server that starts empty, sends no alerts and leaves nothing behind. */
export async function withTemporaryServer<Result>(
  { config, env, host = '127.0.0.1', port = 0, grpcPort = 0 }: Options,
  work: (server: RunningServer) => Promise<Result>,
): Promise<Result> {
  const data = mkdtempSync(join(tmpdir(), 'tracehound-eval-'))
  // At exit, so that it also goes when the process gives up on closing in order.
  process.once('exit', () => rmSync(data, { recursive: true, force: true }))
  const own = { data, config: { ...config, alerts: [] }, log: createLog(), isTemporary: true }
  const server = await startServer({ ...own, env, host, port, grpcPort })
  try {
    return await work(server)
  } catch (error) {
    throw error instanceof Refusal ? new UsageError(`${error.message}\n${error.hint}`) : error
  } finally {
    await server.close()
  }
}
