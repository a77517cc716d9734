import type { Holding, Trail } from './erasure.ts'
import type { Workspace } from './workspace.ts'

interface Place<Value> {
  collection: string
  what: string
  /** It is the subject's, although it may quote nothing of it. */
  belongs?(value: Value): boolean
  /** The journal's logs that are part of it. */
  logsOf?(value: Value): string[]
  /** Our own traces, and those of replays, that go with it. */
  tracesOf?(value: Value): string[]
  /** Ends what may still write to it. */
  stop?(value: Value): Promise<unknown>
}

/** The values of a collection that belong to a subject or quote it. Each goes whole, with its logs. */
export async function documentsOf<Value>(
  workspace: Workspace,
  trail: Trail,
  { collection, what, belongs, logsOf = () => [], tracesOf = () => [], stop }: Place<Value>,
): Promise<Holding> {
  const stored = await workspace.collection<Value>(collection)
  const found = [...stored.items].filter(
    ([, value]) =>
      belongs?.(value) || trail.isIn(JSON.stringify(value)) || logsOf(value).some((log) => trail.logs.has(log)),
  )
  return {
    what,
    count: found.length,
    traceIds: found.flatMap(([, value]) => tracesOf(value)),
    async remove() {
      for (const [key, value] of found) {
        await stop?.(value)
        for (const log of logsOf(value)) await workspace.journal.remove(log)
        await stored.remove(key)
      }
    },
  }
}
