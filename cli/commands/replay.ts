import { setTimeout as sleep } from 'node:timers/promises'
import { Refusal } from '../../agent/refusal.ts'
import type { Answer, SavedReplay } from '../../api/types.ts'
import { runCommand } from '../../evals/replay/command.ts'
import { timed } from '../../evals/replay/own-agent.ts'
import { caseAt } from '../../evals/replays/exchange.ts'
import type { Origin } from '../../evals/replays/saved.ts'
import { newReplayId } from '../../store/replays.ts'
import { type Client, callApi, type Destination, withClient } from '../client.ts'
import { loadConfig } from '../config.ts'
import { UsageError } from '../errors.ts'
import { watchForInterrupt } from '../interrupt.ts'
import { promptFileOf, type TargetFlags, targetOf } from '../replay/target.ts'
import { printReplay } from '../replay/text.ts'
import { print, printable, warn } from '../terminal.ts'

export interface ReplayCommandOptions extends Destination, TargetFlags {
  exchange?: number | undefined
  prompt?: string | undefined
  json?: boolean | undefined
}

const POLL_MS = 200
const INTERRUPTED = 130
const EXIT_CODES = { pass: 0, diverged: 0, unknown: 0, fail: 1, error: 2 }
/** With the longest prompt, it still fits in one request. */
const MAX_ANSWER = 60_000

export async function replay(turn: string, options: ReplayCommandOptions): Promise<void> {
  const target = targetOf(options)
  // The address of the turn's page will do.
  const turnId = /\/turns\/(\w+)/.exec(turn)?.[1] ?? turn.trim()
  const origin = { turnId, exchange: options.exchange, prompt: await promptOf(options) }
  const { signal } = watchForInterrupt(() => {
    process.exitCode = INTERRUPTED
  })
  await withClient(options, { create: false, runsAgents: true }, async (client) => {
    let saved =
      target.type === 'command'
        ? await replayHere(client, origin, target.command, options, signal)
        : await callApi<SavedReplay>(client, '/api/replays', { ...origin, target })
    while (saved?.state === 'running') {
      await sleep(POLL_MS)
      const path: string = `/api/replays/${saved.replayId}`
      saved = await (signal.aborted
        ? callApi<SavedReplay>(client, `${path}/cancel`, {})
        : callApi<SavedReplay>(client, path))
    }
    if (!saved?.trial) {
      warn('The replay was cancelled.')
      process.exitCode = INTERRUPTED
      return
    }
    // The escapes of `printable` are JSON's too.
    if (options.json) print(printable(JSON.stringify(saved, null, 2)))
    else printReplay(saved, saved.trial, client.isTemporary ? undefined : client.name)
    process.exitCode = EXIT_CODES[saved.trial.outcome]
  })
}

async function promptOf(options: ReplayCommandOptions): Promise<Origin['prompt']> {
  if (options.prompt === undefined) {
    const file = await promptFileOf(options)
    return file && (options.assistant ? file : { text: file.text })
  }
  const [, name, version] = /^([\w-]+)(?:@v?(\d+))?$/.exec(options.prompt.trim()) ?? []
  if (name) return { name, version: version === undefined ? undefined : Number(version) }
  throw new UsageError('--prompt names a stored prompt, such as support or support@3. For a text, use --prompt-file.')
}

/** No server ever runs a command: it runs in this process, and the server is told how it went. */
async function replayHere(
  client: Client,
  origin: Origin & { turnId: string },
  command: string,
  { config }: Destination,
  signal: AbortSignal,
): Promise<SavedReplay | undefined> {
  const path = `/api/turns/${encodeURIComponent(origin.turnId)}/cases`
  const { cases } = await callApi<Answer<'GET /api/turns/{traceId}/cases'>>(client, path)
  let replayed: (typeof cases)[number]
  try {
    replayed = caseAt(cases, origin.exchange)
  } catch (error) {
    throw error instanceof Refusal ? new UsageError(`${error.message}\n${error.hint}`) : error
  }
  const { name = '', version, text } = origin.prompt ?? {}
  const stored =
    name && !text
      ? await callApi<Answer<'GET /api/prompts/{name}/text'>>(
          client,
          `/api/prompts/${name}/text?version=${version ?? ''}`,
        )
      : undefined
  const attempt = { replayed, prompt: stored ?? (text ? { name, text } : undefined), traceId: newReplayId(), signal }
  const limitMs = Math.ceil(loadConfig(config).replay.timeoutSeconds * 1000)
  const run = await timed(() =>
    runCommand(attempt, command, { env: process.env, serverUrl: client.name, key: client.key, limitMs }),
  )
  if (signal.aborted) return undefined
  const isLong = run.text.length > MAX_ANSWER
  if (isLong) warn(`Its answer is cut at ${MAX_ANSWER} characters.`)
  const prompt = stored ? { name, version: stored.version } : origin.prompt
  const body = {
    ...origin,
    prompt,
    run: isLong ? { ...run, text: `${run.text.slice(0, MAX_ANSWER)}…`.toWellFormed() } : run,
  }
  return callApi<SavedReplay>(client, `/api/replays/${attempt.traceId}`, body, 'PUT')
}
