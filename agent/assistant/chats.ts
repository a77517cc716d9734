import { excerpt } from '../../store/format.ts'
import { randomId } from '../../store/ids.ts'
import type { Workspace } from '../../store/workspace.ts'
import { type EventLog, reopenLog } from '../harness/log.ts'

export interface Chat {
  chatId: string
  user: string
  title: string
  updatedAt: number
}

/** Whose chats there are, and their logs. Nobody is given another's. */
export interface Chats {
  /** The latest first. */
  list(user: string): Chat[]
  get(user: string, chatId: string): Chat | undefined
  create(user: string, question: string): Chat
  touch(chat: Chat): Promise<void>
  /** Only for a chat that is not running. */
  open(chatId: string): Promise<EventLog>
  /** The chat is gone for all callers at once, and deleted when `settle` has ended what writes to it. */
  remove(chatId: string, settle: () => Promise<void>): Promise<void>
}

export async function openChats(workspace: Workspace): Promise<Chats> {
  const chats = await workspace.collection<Chat>('chats')
  const leaving = new Set<string>()
  const opening = new Map<string, Promise<EventLog>>()

  return {
    list: (user) =>
      [...chats.items.values()].filter((chat) => chat.user === user).sort((a, b) => b.updatedAt - a.updatedAt),
    get: (user, chatId) =>
      chats.items.get(chatId)?.user === user && !leaving.has(chatId) ? chats.items.get(chatId) : undefined,
    create: (user, question) => ({
      chatId: randomId(),
      user,
      title: excerpt(question, 100),
      updatedAt: Date.now(),
    }),
    touch: (chat) => chats.put(chat.chatId, { ...chat, updatedAt: Date.now() }),
    // Two readers at once must not both mend a run that was cut off.
    open(chatId) {
      const log = opening.get(chatId) ?? reopenLog(workspace.journal, chatId).finally(() => opening.delete(chatId))
      opening.set(chatId, log)
      return log
    },
    async remove(chatId, settle) {
      leaving.add(chatId)
      try {
        await settle()
        await workspace.journal.remove(chatId)
        await chats.remove(chatId)
      } finally {
        leaving.delete(chatId)
      }
    },
  }
}
