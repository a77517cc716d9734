import type { Holding, Trail } from '../store/erasure.ts'
import { documentsOf } from '../store/holdings.ts'
import type { Workspace } from '../store/workspace.ts'
import type { Assistant } from './assistant/assistant.ts'
import type { Chat } from './assistant/chats.ts'
import type { Memories } from './harness/memory.ts'
import type { RuleDraft } from './investigator/drafts.ts'
import type { Investigator } from './investigator/investigator.ts'
import type { Round } from './investigator/rounds.ts'
import { projectsOf, type Run } from './investigator/runs.ts'
import type { Watch } from './investigator/watches.ts'
import { OWN_PROJECT } from './own-project.ts'

interface Agents {
  assistant: Assistant
  investigator: Investigator
  memories: Memories
}

/** What the assistant and the investigator hold of a subject. */
export async function heldByAgents(
  workspace: Workspace,
  { assistant, investigator, memories }: Agents,
  trail: Trail,
): Promise<Holding[]> {
  const chats = [...(await workspace.collection<Chat>('chats')).items.values()]
  const own = chats.filter(({ user }) => user === trail.user)
  // Every chat names its own traces, and those can go without it.
  const quoting =
    trail.project === OWN_PROJECT ? [] : chats.filter((chat) => !own.includes(chat) && trail.logs.has(chat.chatId))

  const holdingOf = (what: string, found: Chat[]): Holding => ({
    what,
    count: found.length,
    sessionIds: found.map(({ chatId }) => chatId),
    async remove() {
      for (const chat of found) await assistant.remove(chat)
    },
  })

  return Promise.all([
    holdingOf('chats of theirs', own),
    holdingOf('chats that quote it', quoting),
    memoryOf(memories, trail.user),
    placeInRound(workspace, trail.project),
    documentsOf<Run>(workspace, trail, {
      collection: 'investigator-runs',
      what: 'investigator runs',
      belongs: (run) => projectsOf(run).some((project) => project === trail.project),
      logsOf: ({ jobs }) => jobs.map(({ jobId }) => jobId),
      // Its other jobs' traces stay, and with them their reports.
      tracesOf: ({ jobs }) =>
        jobs.flatMap((job) => (job.project === trail.project || trail.isIn(JSON.stringify(job)) ? job.traceIds : [])),
      stop: investigator.cancel,
    }),
    documentsOf<RuleDraft>(workspace, trail, {
      collection: 'rule-drafts',
      what: 'rule drafts',
      tracesOf: ({ traceId }) => (traceId ? [traceId] : []),
      belongs: ({ project }) => project === trail.project,
    }),
    documentsOf<Watch>(workspace, trail, {
      collection: 'watches',
      what: 'watches',
      belongs: ({ project }) => project === trail.project,
    }),
  ])
}

async function memoryOf(memories: Memories, user: string | undefined): Promise<Holding> {
  const what = 'memory files'
  if (user === undefined) return { what, count: 0, remove: async () => undefined }
  const hasInstructions = (await memories.instructions(user)) !== memories.defaultInstructions()
  return {
    what,
    count: Number((await memories.read(user)) !== '') + Number(hasInstructions),
    async remove() {
      await memories.write(user, '')
      await memories.setInstructions(user, '')
    },
  }
}

/** Not counted, since it is only how far the scheduled runs have come in a project. */
async function placeInRound(workspace: Workspace, project: string | undefined): Promise<Holding> {
  const rounds = await workspace.collection<Round>('investigator-round')
  return {
    what: 'rounds',
    count: 0,
    async remove() {
      for (const [key, round] of rounds.items)
        await rounds.put(key, { ...round, arrivals: round.arrivals.filter((one) => one.project !== project) })
    },
  }
}
