import { spawn } from 'node:child_process'
import { formatDuration } from '../../store/format.ts'
import type { Attempt } from './attempt.ts'
import { type AgentReply, answerIn, MAX_ANSWER_BYTES, requestOf, TOO_LARGE, traceparentOf } from './own-agent.ts'

export interface CommandOptions {
  env: Record<string, string | undefined>
  /** Where its spans are to go. */
  serverUrl: string
  /** For a server that requires one. */
  key?: string | undefined
  limitMs: number
}

/** How the shell says that it could not start a program. */
const NOT_STARTED = [126, 127]
const STDERR_KEPT = 400
/** Something that left the process group may hold the pipes open for ever. */
const PIPE_GRACE_MS = 1000

/** Runs a line in the shell. The case goes to its standard input, and nothing of it into the line. */
export function runCommand(attempt: Attempt, command: string, options: CommandOptions): Promise<AgentReply> {
  const { signal } = attempt
  const hasGroups = process.platform !== 'win32'
  const child = spawn(command, { shell: true, detached: hasGroups, env: environmentOf(attempt, options) })
  const output: Buffer[] = []
  let [size, complaint] = [0, '']
  let cutShort: AgentReply | undefined

  function endGroup(): void {
    try {
      if (hasGroups && child.pid) process.kill(-child.pid, 'SIGKILL')
      else child.kill()
    } catch {
      // All of it has ended already.
    }
  }

  function stop(ended: AgentReply['ended'], text: string): void {
    cutShort ??= { ended, text }
    endGroup()
  }

  const cancel = (): void => stop('error', 'Stopped.')
  const timer = setTimeout(
    () => stop('unfinished', `It had not answered after ${formatDuration(options.limitMs)}.`),
    options.limitMs,
  )
  signal.addEventListener('abort', cancel)
  if (signal.aborted) cancel()
  child.on('error', ({ message }) => stop('error', `It could not be started: ${message}`))
  // It need not read its input.
  child.stdin.on('error', () => undefined).end(`${requestOf(attempt)}\n`)
  child.stdout.on('data', (chunk: Buffer) => {
    size += chunk.length
    if (size > MAX_ANSWER_BYTES) stop('unfinished', TOO_LARGE)
    else output.push(chunk)
  })
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    complaint = (complaint + text).slice(-STDERR_KEPT)
  })
  child.on('exit', () => {
    endGroup()
    setTimeout(() => {
      child.stdout.destroy()
      child.stderr.destroy()
    }, PIPE_GRACE_MS).unref()
  })

  return new Promise((resolve) =>
    child.on('close', (code, killedBy) => {
      clearTimeout(timer)
      signal.removeEventListener('abort', cancel)
      const how = killedBy ? `It was ended by ${killedBy}` : `It exited with ${code}`
      const failure: AgentReply = {
        ended: NOT_STARTED.includes(code ?? 0) ? 'error' : 'unfinished',
        text: complaint.trim() ? `${how}: ${complaint.trim()}` : `${how}.`,
      }
      resolve(
        cutShort ?? (code === 0 ? { ended: 'answered', text: answerIn(Buffer.concat(output).toString()) } : failure),
      )
    }),
  )
}

function environmentOf({ traceId }: Attempt, { env, serverUrl, key }: CommandOptions): CommandOptions['env'] {
  const withKey = (headers = ''): string =>
    [
      ...headers.split(',').filter((header) => header && !/^\s*authorization\s*=/i.test(header)),
      `authorization=Bearer%20${key}`,
    ].join(',')
  return {
    ...env,
    ...(key && {
      OTEL_EXPORTER_OTLP_HEADERS: withKey(env.OTEL_EXPORTER_OTLP_HEADERS),
      OTEL_EXPORTER_OTLP_TRACES_HEADERS: withKey(
        env.OTEL_EXPORTER_OTLP_TRACES_HEADERS ?? env.OTEL_EXPORTER_OTLP_HEADERS,
      ),
    }),
    TRACEPARENT: traceparentOf(traceId),
    TRACESTATE: undefined,
    OTEL_EXPORTER_OTLP_ENDPOINT: serverUrl,
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${serverUrl}/v1/traces`,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/protobuf',
    OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'http/protobuf',
  }
}
