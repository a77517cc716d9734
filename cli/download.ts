import { createWriteStream } from 'node:fs'
import { rename, rm } from 'node:fs/promises'
import { pipeline } from 'node:stream/promises'
import { type Client, readAnswer } from './client.ts'
import { UsageError } from './errors.ts'

/** Saves an answer, and gives its size. The file appears only when it is whole and has passed `check`. */
export async function download(
  client: Client,
  response: Response,
  file: string,
  check?: (part: string) => Promise<unknown>,
): Promise<number> {
  if (!response.ok || !response.body) return readAnswer(client, response)
  const part = `${file}.part`
  const target = createWriteStream(part, { mode: 0o600, flush: true })
  try {
    await pipeline(response.body, target)
    await check?.(part)
    await rename(part, file)
    return target.bytesWritten
  } catch (error) {
    await rm(part, { force: true }).catch(() => undefined)
    if (error instanceof UsageError) throw error
    const { syscall, message } = error as NodeJS.ErrnoException
    throw new UsageError(
      syscall
        ? `Cannot write ${file}: ${message}`
        : `The answer broke off (${message}). Check the server's log, and try again.`,
    )
  }
}
