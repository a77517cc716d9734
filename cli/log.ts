import { LRUCache } from 'lru-cache'
import { type DestinationStream, destination, type Logger, pino } from 'pino'
import { findSecrets } from '../collector/redaction/secrets.ts'
import { UsageError } from './errors.ts'
import { warn } from './terminal.ts'

const LEVELS = ['debug', 'info', 'warn', 'error', 'silent']
/** A full disk fails every request in the same way. */
const REPEAT_AFTER_MS = 10_000
const MAX_REMEMBERED = 1000

/** On standard error, which leaves standard output to a command's result: JSON lines, or plain ones on a terminal. */
export function createLog(
  level = process.env.TRACEHOUND_LOG_LEVEL || 'info',
  output: DestinationStream = process.stderr.isTTY ? { write: showPlainly } : standardError(),
): Logger {
  if (!LEVELS.includes(level)) throw new UsageError(`TRACEHOUND_LOG_LEVEL must be one of ${LEVELS.join(', ')}.`)
  const written = new LRUCache<string, { at: number; repeats: number }>({ max: MAX_REMEMBERED })
  return pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError },
      hooks: {
        logMethod(given, write) {
          const [fields, message] = given as [{ err?: Error }, string]
          if (!fields?.err) return write.apply(this, given)
          const key = `${message} ${JSON.stringify({ ...fields, err: fields.err.message })}`
          const last = written.get(key)
          if (last && performance.now() - last.at < REPEAT_AFTER_MS) return void last.repeats++
          written.set(key, { at: performance.now(), repeats: 0 })
          write.call(this, { ...fields, repeats: last?.repeats || undefined }, message)
        },
      },
    },
    output,
  )
}

/** A log that cannot be written, as on a full disk, must not end the server. */
function standardError(): DestinationStream {
  return destination({ fd: 2, sync: true, maxLength: 2 ** 20 }).on('error', () => undefined)
}

type Described = { type: string; message: string; stack?: string; cause?: Described }

/** Libraries hang requests and headers on their errors, and quote the values that they choked on. None of it is kept. */
function describeError(error: unknown, causes = 3): Described {
  if (!(error instanceof Error)) return { type: typeof error, message: withoutPayload(String(error)) }
  const trace = error.stack?.replace(error.message, '') ?? ''
  return {
    type: error.constructor.name,
    message: withoutPayload(error.message),
    stack: trace.match(/^ +at .*/gm)?.join('\n'),
    cause: error.cause && causes > 0 ? describeError(error.cause, causes - 1) : undefined,
  }
}

function withoutPayload(message: string): string {
  const [line = ''] = message.slice(0, 400).split('\n')
  // From the first quote to the last, since what is quoted may hold quotes. The database's own file is named.
  const plain = line
    .replace(/"([^"\s]+\.duckdb[\w.]*)"|\(reading '(\w+)'\)/g, '($1$2)')
    .replace(/(?<!\w)["'](?:.*["'](?!\w)|.*)/, '"…"')
  const secret = findSecrets(plain).reduce((first, [from]) => Math.min(first, from), plain.length)
  return secret < plain.length ? `${plain.slice(0, secret)}…` : plain
}

function showPlainly(line: string): void {
  const { level, time, msg, err, ...fields } = JSON.parse(line)
  const details = Object.entries(fields).map(([name, value]) => ` ${name}=${JSON.stringify(value)}`)
  let text = `${time.slice(11, 19)} ${level} ${msg}${details.join('')}`
  for (let error: Described | undefined = err; error; error = error.cause)
    text += `\n  ${error.message}${error.stack ? `\n${error.stack}` : ''}`
  warn(text)
}
