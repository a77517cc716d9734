import { setTimeout as sleep } from 'node:timers/promises'
import { type CallToolRequestParams, type CallToolResult, isCallToolResult } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'
import pLimit from 'p-limit'
import type { Tool } from '../../agent/harness/tool.ts'
import { type CallTool, createMcpServer, errorResult, offeredTools } from '../../api/mcp/server.ts'
import { decodeJson, isObject } from '../../store/json.ts'
import { type Client, type Destination, withClient } from '../client.ts'
import { parseConfig } from '../config.ts'
import { FolderInUseError, openInMemory } from '../data-folder.ts'
import { UsageError } from '../errors.ts'
import { createLog } from '../log.ts'
import { VERSION } from '../package.ts'
import { wire } from '../wiring.ts'

/** Another command, or another coding agent's call, holds the data folder only for a moment. */
const PATIENCE_MS = 15_000

/** Finds its destination anew for each call, so a server can start or stop while a coding agent keeps this running. */
export async function mcp(destination: Destination): Promise<void> {
  // The folder's lock keeps out other processes, but not a second opening in this one.
  const inTurn = pLimit(destination.server ? Number.POSITIVE_INFINITY : 1)
  const call: CallTool = (params, signal) =>
    inTurn(async () => {
      for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(100, undefined, { signal })) {
        try {
          signal.throwIfAborted()
          return await withClient(destination, { create: false }, (client) => forward(client, params, signal))
        } catch (error) {
          if (error instanceof FolderInUseError && Date.now() < deadline) continue
          if (!(error instanceof UsageError)) throw error
          return errorResult(
            error.message,
            'Tell the user. The options are those of "tracehound mcp" in their MCP settings.',
          )
        }
      }
    })
  const tools = await describeTools()
  serveStdio(() => createMcpServer(VERSION, tools, call))
}

/** Over an empty database, so that the tools are listed before there is any data or server. */
async function describeTools(): Promise<Tool[]> {
  const { toolkit, close } = await wire({ stores: await openInMemory(), config: parseConfig({}), log: createLog() })
  await close()
  return offeredTools(toolkit)
}

/** `/mcp` is stateless, so a call needs no handshake. Its answer is JSON, bare or as one server-sent event. */
async function forward(
  client: Client,
  { name, arguments: given }: CallToolRequestParams,
  signal: AbortSignal,
): Promise<CallToolResult> {
  const response = await client.fetch('/mcp', {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: given } }),
    signal,
  })
  const text = await response.text().catch(() => {
    throw new UsageError(`${client.name} stopped before it had answered.`)
  })
  const answer = decodeJson(/^data: ?(\{[^\n]*)/m.exec(text)?.[1] ?? text)
  const { result, error, hint } = isObject(answer) ? answer : {}
  if (typeof error === 'string' && [401, 403].includes(response.status)) throw new UsageError(`${error}. ${hint}`)
  if (isCallToolResult(result)) return result
  throw new UsageError(
    isObject(error)
      ? `${client.name} refused the call: ${error.message}`
      : `${client.name} answered ${response.status}, and not as Tracehound's MCP server does. Check --server.`,
  )
}
