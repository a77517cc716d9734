import { once } from 'node:events'
import { request as httpRequest, type IncomingMessage, validateHeaderValue } from 'node:http'
import { request as httpsRequest } from 'node:https'
import { Refusal } from '../../agent/refusal.ts'
import { deadlineIn } from '../../store/deadline.ts'
import { excerpt, formatDuration } from '../../store/format.ts'
import type { Attempt } from './attempt.ts'
import { type AgentReply, answerIn, MAX_ANSWER_BYTES, requestOf, TOO_LARGE, traceparentOf } from './own-agent.ts'
import type { ReplaySettings } from './settings.ts'

type Headers = Record<string, string>

/** Those that the config file gives for this very address, whatever its query. */
export function headersFor(url: string, { agents }: ReplaySettings, env: Record<string, string | undefined>): Headers {
  const { origin, pathname, username, password } = new URL(url)
  if (username || password)
    throw new Refusal(
      'invalid',
      'the address holds a password',
      'Give a header under replay.agents in the config file.',
    )
  const trimmed = (path: string): string => path.replace(/\/$/, '')
  const agent = agents.find((one) => {
    const known = new URL(one.url)
    return known.origin === origin && trimmed(known.pathname) === trimmed(pathname)
  })
  const filled = Object.entries(agent?.headers ?? {}).map(([header, text]) => {
    const refuse = (problem: string): never => {
      throw new Refusal('conflict', `the header ${header} for ${origin} ${problem}`, 'Set it, and start again.')
    }
    const value = text.replace(
      /\$\{(\w+)\}/g,
      (_, name: string) => env[name]?.trim() || refuse(`needs the environment variable ${name}`),
    )
    try {
      validateHeaderValue(header, value)
    } catch {
      refuse('has a character that no header can hold')
    }
    return [header.toLowerCase(), value]
  })
  return Object.fromEntries(filled)
}

/** Not `fetch`, which gives up after 300 s whatever the limit, and hides whether it ever connected. */
export async function postToAgent(attempt: Attempt, url: string, given: Headers, limitMs: number): Promise<AgentReply> {
  const timeout = deadlineIn(limitMs)
  const address = new URL(url)
  const isSecure = address.protocol === 'https:'
  const request = (isSecure ? httpsRequest : httpRequest)(address, {
    method: 'POST',
    headers: {
      accept: 'application/json, text/plain',
      ...given,
      'content-type': 'application/json',
      traceparent: traceparentOf(attempt.traceId),
    },
    // A kept connection that the agent has just closed would pass for its crash.
    agent: false,
    signal: AbortSignal.any([attempt.signal, timeout]),
  })
  let isReached = false
  request.on('socket', (socket) =>
    socket.once(isSecure ? 'secureConnect' : 'connect', () => {
      isReached = true
    }),
  )
  // Once there is a response, reading it fails too.
  request.on('error', () => undefined)
  try {
    const [response] = await once(request.end(requestOf(attempt)), 'response')
    return await readReply(response)
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException
    const cause = timeout.aborted ? 'timed out' : (code ?? message)
    if (!isReached)
      return { ended: 'error', text: `${address.origin} cannot be reached (${cause}). Is the agent running?` }
    if (timeout.aborted) return { ended: 'unfinished', text: `It had not answered after ${formatDuration(limitMs)}.` }
    if (code?.startsWith('HPE_')) return { ended: 'error', text: `${address.origin} does not speak HTTP.` }
    return { ended: 'unfinished', text: `It dropped the connection (${cause}).` }
  }
}

async function readReply(response: IncomingMessage): Promise<AgentReply> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of response) {
    size += chunk.length
    if (size > MAX_ANSWER_BYTES) return { ended: 'unfinished', text: TOO_LARGE }
    chunks.push(chunk)
  }
  const body = new TextDecoder().decode(Buffer.concat(chunks))
  const status = response.statusCode ?? 0
  const said = `It answered ${status}${body.trim() ? `: ${excerpt(body, 300)}` : '.'}`
  if (status >= 500) return { ended: 'unfinished', text: said }
  if (status >= 400) return { ended: 'error', text: said }
  if (status >= 300)
    return { ended: 'error', text: `It answered ${status}, and no redirect is followed. Give the final address.` }
  if (/^text\/(event-stream|html)/i.test(response.headers['content-type'] ?? ''))
    return { ended: 'error', text: 'It answered with a page or a stream of events. Have it send plain text or JSON.' }
  return { ended: 'answered', text: answerIn(body) }
}
