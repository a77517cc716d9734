import type { McpHttpHandler } from '@modelcontextprotocol/server'
import { Hono } from 'hono'
import { RequestError } from './errors.ts'
import type { Services } from './services.ts'

const MAX_BODY_BYTES = 1024 * 1024
/** An Origin that equals the Host proves nothing, since a page can point its own name at this machine. */
const LOCAL_ORIGIN = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/

export function mcpRoutes({ toolkit }: Services, version: string, onError: (error: unknown) => void): Hono {
  // The SDK is slow to load, and most servers are never asked.
  let handler: Promise<McpHttpHandler> | undefined
  async function load(): Promise<McpHttpHandler> {
    const { createMcpHandler } = await import('@modelcontextprotocol/server')
    const { callTool, createMcpServer, offeredTools } = await import('./mcp/server.ts')
    const tools = offeredTools(toolkit)
    return createMcpHandler(
      ({ requestInfo }) =>
        createMcpServer(version, tools, (call, signal) =>
          callTool(tools, call, requestInfo ? AbortSignal.any([signal, requestInfo.signal]) : signal, onError),
        ),
      { maxRequestBodySize: MAX_BODY_BYTES },
    )
  }

  return new Hono().all('/mcp', async (c) => {
    const origin = c.req.header('origin')
    if (origin !== undefined && !LOCAL_ORIGIN.test(origin))
      throw new RequestError(
        403,
        'a page of another site may not use MCP',
        'Connect from a program, which sends no Origin.',
      )
    handler ??= load()
    return (await handler).fetch(c.req.raw)
  })
}
