import { randomUUID } from 'node:crypto'
import type { Journal } from '../../store/workspace.ts'
import { CUT_OFF } from './endings.ts'
import type { AgentEvent, Happening } from './events.ts'

/** What the model is writing just now. It travels live, and is never stored. */
export interface LiveDraft {
  type: 'draft'
  text: string
  /** The answer so far, which has not been checked yet. */
  answer: string
}

/** Append-only. It feeds the stream, the page, the next prompt and the tests. */
export interface EventLog {
  id: string
  events: readonly AgentEvent[]
  /** Resolves, and tells those who follow, once the event is durable. */
  append(happening: Happening): Promise<void>
  draft(text: string, answer: string): void
  /** The events past `afterSeq`, with drafts between them, until the last run has ended. */
  follow(afterSeq: number, signal: AbortSignal): AsyncGenerator<AgentEvent | LiveDraft>
  saveFile(handle: string, text: string): Promise<void>
  readFile(handle: string): Promise<string | null>
}

async function openLog(journal: Journal, id: string): Promise<EventLog> {
  const events = await journal.read<AgentEvent>(id)
  const waiting = new Set<() => void>()
  let draft: LiveDraft | undefined

  function wake(): void {
    for (const resume of waiting) resume()
  }

  function change(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const resume = (): void => {
        waiting.delete(resume)
        signal.removeEventListener('abort', resume)
        resolve()
      }
      waiting.add(resume)
      signal.addEventListener('abort', resume)
    })
  }

  return {
    id,
    events,
    async append(happening) {
      const event = { ...happening, seq: events.length + 1, at: Date.now() }
      // Those who follow must learn that a run has ended, even when the disk is full.
      await journal.append(id, event.seq, event).catch((error) => {
        if (event.type !== 'ended') throw error
      })
      events.push(event)
      draft = undefined
      wake()
    },
    draft(text, answer) {
      draft = { type: 'draft', text, answer }
      wake()
    },
    // A slow reader skips drafts, and never an event.
    async *follow(afterSeq, signal) {
      let [seen, drafted] = [afterSeq, undefined as LiveDraft | undefined]
      while (!signal.aborted) {
        const next = events[seen]
        if (next) {
          seen++
          yield next
        } else if ((events.at(-1)?.type ?? 'ended') === 'ended') return
        else if (draft && draft !== drafted) {
          drafted = draft
          yield draft
        } else await change(signal)
      }
    },
    saveFile: (handle, text) => journal.saveFile(id, handle, text),
    readFile: (handle) => journal.readFile(id, handle),
  }
}

/** For a log that no run is writing to. It ends a run that a crash left open. */
export async function reopenLog(journal: Journal, id: string): Promise<EventLog> {
  const log = await openLog(journal, id)
  if ((log.events.at(-1)?.type ?? 'ended') !== 'ended') await log.append({ type: 'ended', ...CUT_OFF })
  return log
}

/** For a run that is never taken up again. It is kept in memory only. */
export function passingLog(): Promise<EventLog> {
  const files = new Map<string, string>()
  const journal: Journal = {
    append: async () => undefined,
    read: async () => [],
    saveFile: async (_, name, text) => void files.set(name, text),
    readFile: async (_, name) => files.get(name) ?? null,
    remove: async () => undefined,
  }
  return openLog(journal, randomUUID())
}
