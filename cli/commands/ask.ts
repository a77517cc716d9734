import { createInterface } from 'node:readline/promises'
import { text } from 'node:stream/consumers'
import type { Answer, ChatEvent } from '../../api/types.ts'
import { USER_HEADER } from '../../api/user.ts'
import { follow } from '../chat/follow.ts'
import { withInertLinks } from '../chat/links.ts'
import { createProgress, say } from '../chat/progress.ts'
import { type Client, callApi, type Destination, withClient } from '../client.ts'
import { UsageError } from '../errors.ts'
import { watchForInterrupt } from '../interrupt.ts'
import { print, printable, warn, withPlainSpaces } from '../terminal.ts'

export interface AskOptions extends Destination {
  json?: boolean | undefined
  /** The id of a chat to go on with. */
  chat?: string | undefined
  project?: string | undefined
  user?: string | undefined
}

type Ending = Pick<Extract<ChatEvent, { type: 'ended' }>, 'answer' | 'ended'>

const EXIT_CODES = { finished: 0, forced: 0, error: 2, cancelled: 130 }
const CANCELLED: Ending = { answer: 'Stopped.', ended: 'cancelled' }
/** Where `tracehound serve` listens. A server of our own is gone by the time that a link is opened. */
const USUAL_ADDRESS = 'http://127.0.0.1:4318'

export async function ask(given: string, options: AskOptions): Promise<void> {
  const question = (given === '-' ? await text(process.stdin) : given).trim()
  const interrupt = watchForInterrupt(() => {
    if (process.exitCode === undefined) report(CANCELLED, options)
  })

  try {
    if (!question) throw new UsageError('The question is empty. Try: tracehound ask "Why was checkout slow yesterday?"')
    await withClient(options, { create: false, runsAgents: true }, (client) =>
      converse(asUser(client, options.user), question, options, interrupt),
    )
  } catch (error) {
    if (!(error instanceof UsageError)) throw error
    report(interrupt.signal.aborted ? CANCELLED : { answer: error.message, ended: 'error' }, options)
  }
}

function asUser(client: Client, user = ''): Client {
  const header = { [USER_HEADER]: encodeURIComponent(user) }
  return { ...client, fetch: (path, init) => client.fetch(path, { ...init, headers: { ...init?.headers, ...header } }) }
}

async function converse(
  client: Client,
  question: string,
  options: AskOptions,
  interrupt: AbortController,
): Promise<void> {
  const { signal } = interrupt
  if (signal.aborted) return report(CANCELLED, options)
  const path = options.chat ? `/api/chats/${encodeURIComponent(options.chat.trim())}/questions` : '/api/chats'
  const page = { project: options.project, timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone }
  const { chatId, afterSeq } = await callApi<Answer<'POST /api/chats'>>(client, path, { question, page })

  // The stream tells how it ended, also when the cancelling comes too late.
  const cancel = (): void => void callApi(client, `/api/chats/${chatId}/cancel`, {}).catch(() => undefined)
  if (signal.aborted) cancel()
  signal.addEventListener('abort', cancel)

  const tell = options.json ? undefined : createProgress()
  let decided = new AbortController()
  for await (const event of follow(client, chatId, afterSeq)) {
    // Whatever follows an approval means that it was decided, perhaps in the browser.
    decided.abort()
    tell?.(event)
    if (event.type === 'approval_asked') {
      decided = new AbortController()
      const approval = `/api/chats/${chatId}/approvals/${encodeURIComponent(event.callId)}`
      isApproved(event.action, decided.signal, interrupt)
        .then((approved) => callApi(client, approval, { approved }, 'PUT'))
        .catch((error: Error) => {
          if (!(error instanceof UsageError)) return
          warn(error.message)
          cancel()
        })
    }
    if (event.type !== 'ended') continue
    if (options.json) return report(event, options)

    const answer = withInertLinks(event.answer, client.isTemporary ? USUAL_ADDRESS : client.name)
    say('')
    report({ ...event, answer }, options)
    if (client.isTemporary && answer.includes(`](${USUAL_ADDRESS}/`))
      say('\nThe links work while "tracehound serve" runs.', 'dim')
    return say(`\nTo ask more in this chat, add --chat ${chatId}`, 'dim')
  }
}

async function isApproved(action: string, decided: AbortSignal, interrupt: AbortController): Promise<boolean> {
  say(`The assistant asks for approval: ${action}`, 'bold')
  if (!process.stdin.isTTY || !process.stderr.isTTY) {
    say('Declined, since there is no terminal to ask on.', 'yellow')
    return false
  }
  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  terminal.on('SIGINT', () => interrupt.abort())
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')))
  try {
    const typed = await Promise.race([closed, terminal.question('Approve? [y/N] ', { signal: decided })])
    return /^y(es)?$/i.test(typed.trim())
  } finally {
    terminal.close()
  }
}

function report({ answer, ended }: Ending, { json }: AskOptions): void {
  process.exitCode = EXIT_CODES[ended]
  // The escapes of `printable` are JSON's too.
  if (json) print(printable(JSON.stringify({ answer, ended })))
  else if (process.exitCode === 0) print(printable(withPlainSpaces(answer)))
  else warn(answer)
}
