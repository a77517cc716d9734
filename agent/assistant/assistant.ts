import type { Rulebook } from '../../rules/rulebook.ts'
import type { Telemetry } from '../../store/telemetry.ts'
import type { Workspace } from '../../store/workspace.ts'
import type { HasPage } from '../citations.ts'
import type { Run, Settings } from '../harness/agent.ts'
import { SHUTDOWN } from '../harness/endings.ts'
import type { EventLog } from '../harness/log.ts'
import { begin, runAgent } from '../harness/loop.ts'
import type { Memories } from '../harness/memory.ts'
import type { Provider } from '../harness/provider.ts'
import type { Skill, Tool } from '../harness/tool.ts'
import { ASSISTANT } from '../own-project.ts'
import type { Models } from '../providers/models.ts'
import type { Tracer } from '../tracing.ts'
import type { Wording } from '../wording.ts'
import { assistantAgent } from './agent.ts'
import { type Approvals, createApprovals } from './approvals.ts'
import { type Chat, openChats } from './chats.ts'
import { busiestProjects, type PageContext, situationOf } from './instructions.ts'
import { describeOwnTurns, ownTurnsIn, untilReadable } from './own-turns.ts'
import { type Reach, skillsWithin } from './reach.ts'
import { createRemembering } from './remembering.ts'

/** Where a method takes a chat, that chat came from `find`, and so is the caller's own. */
export interface Assistant {
  list(user: string): Chat[]
  isRunning(chat: Chat): boolean
  find(user: string, chatId: string): Chat | undefined
  /** Resolves once the question is logged, with the seq before it. The run goes on, whoever listens. */
  ask(
    user: string,
    chat: Chat | undefined,
    question: string,
    page: PageContext,
    reach?: Reach,
  ): Promise<{ chatId: string; afterSeq: number }>
  logOf(chat: Chat): Promise<EventLog>
  decide(chat: Chat, callId: string, approved: boolean): boolean
  cancel(chat: Chat): Promise<void>
  remove(chat: Chat): Promise<void>
  stop(): Promise<void>
}

export interface AssistantOptions {
  telemetry: Telemetry
  workspace: Workspace
  rulebook: Rulebook
  models: Models
  memories: Memories
  tools: Tool[]
  skills(): Promise<Skill[]>
  settings(): Settings
  wording: Wording
  hasPage: HasPage
  tracer(): Promise<Tracer>
  onError(error: unknown): void
}

export class AssistantRefusal extends Error {
  readonly reason: 'no-model' | 'running' | 'busy' | 'stopping'

  constructor(reason: AssistantRefusal['reason']) {
    super(reason)
    this.reason = reason
  }
}

export const MAX_RUNNING = 8

interface Running {
  log: Promise<EventLog>
  stopper: AbortController
  approvals: Approvals
  done: Promise<unknown>
}

export async function openAssistant(options: AssistantOptions): Promise<Assistant> {
  const { telemetry, models, memories, onError } = options
  const chats = await openChats(options.workspace)
  const running = new Map<string, Running>()
  let isStopping = false
  const remembering = createRemembering(options)

  async function prepare(
    { user, chatId }: Chat,
    question: string,
    page: PageContext,
    provider: Provider,
    state: Omit<Running, 'done'>,
    reach: Reach | undefined,
  ): Promise<Run> {
    const log = await state.log
    const projects = await busiestProjects((reach ?? options).telemetry.reads)
    const skills = await options.skills()
    return {
      agent: await assistantAgent({
        ...options,
        provider,
        skills,
        ...(reach && { telemetry: reach.telemetry, tools: reach.toolkit.always, skills: skillsWithin(reach, skills) }),
        settings: options.settings(),
      }),
      task: {
        question,
        situation: [situationOf(page, projects, new Date()), describeOwnTurns(chatId, ownTurnsIn(log.events))]
          .filter(Boolean)
          .join('\n'),
        memory: await memories.read(user),
        project: page.project,
      },
      log,
      trace: (await options.tracer()).start({ agent: ASSISTANT, sessionId: chatId, user, question }),
      signal: state.stopper.signal,
      approve: state.approvals.wait,
      onBug: onError,
    }
  }

  async function cancel({ chatId }: Pick<Chat, 'chatId'>, reason?: string): Promise<void> {
    const run = running.get(chatId)
    run?.stopper.abort(reason)
    await run?.done
  }

  return {
    list: chats.list,
    isRunning: ({ chatId }) => running.has(chatId),
    find: chats.get,
    async ask(user, given, question, page, reach) {
      const provider = models.providerFor('chat')
      const chat = given ?? chats.create(user, question)
      if (!provider) throw new AssistantRefusal('no-model')
      if (running.has(chat.chatId)) throw new AssistantRefusal('running')
      if (running.size >= MAX_RUNNING) throw new AssistantRefusal('busy')
      if (isStopping) throw new AssistantRefusal('stopping')

      const state = { log: chats.open(chat.chatId), stopper: new AbortController(), approvals: createApprovals() }
      const begun = prepare(chat, question, page, provider, state, reach).then(async (run) => {
        const afterSeq = run.log.events.length
        await begin(run)
        await chats.touch(chat)
        return { run, afterSeq }
      })
      const work = async ({ run }: { run: Run }): Promise<void> => {
        await untilReadable(ownTurnsIn(run.log.events), await options.tracer(), telemetry.reads, run.signal).catch(
          onError,
        )
        const { ended } = await runAgent(run)
        if (ended !== 'error') remembering.queue(user, run.log)
      }
      // The caller is told of a failure to begin.
      const done = begun
        .then(work, () => undefined)
        .catch(onError)
        .finally(() => running.delete(chat.chatId))
      running.set(chat.chatId, { ...state, done })
      return { chatId: chat.chatId, afterSeq: (await begun).afterSeq }
    },
    logOf: ({ chatId }) => running.get(chatId)?.log ?? chats.open(chatId),
    decide: ({ chatId }, callId, approved) => running.get(chatId)?.approvals.decide(callId, approved) ?? false,
    cancel: (chat) => cancel(chat),
    async remove(chat) {
      await chats.remove(chat.chatId, () => cancel(chat))
      remembering.drop(chat.chatId)
    },
    async stop() {
      isStopping = true
      await Promise.all([...running.keys()].map((chatId) => cancel({ chatId }, SHUTDOWN)))
      await remembering.stop()
    },
  }
}
