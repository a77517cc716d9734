import type { McpHttpHandler } from '@modelcontextprotocol/server'
import { Hono } from 'hono'
import type { Services } from './services.ts'

const MAX_BODY_BYTES = 1024 * 1024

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
    handler ??= load()
    return (await handler).fetch(c.req.raw)
  })
}
