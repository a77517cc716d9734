import type { Known, TurnDetail } from './reads.ts'
import type { Readers, Telemetry } from './telemetry.ts'

/**
 * The telemetry as one user may see it: without a project, but that their own turns and sessions in it are found by
 * their ids. Lists, figures, SQL and exports never hold any of it.
 */
export function withOwnTurnsOnly(all: Telemetry, project: string, user: string): Telemetry {
  const rest: Readers = all.without(project)
  const isOwn = (one: { project: string; userId: string | null }): boolean =>
    one.project === project && one.userId === user

  /** A replay's turn is in no list either, and is found in the same way. */
  async function openTurn(traceId: string): Promise<TurnDetail | null> {
    const detail = await all.reads.turn(traceId)
    return detail && (isOwn(detail.turn) || detail.turn.project !== project) ? detail : null
  }

  const ownSession: Telemetry['sessions']['get'] = async (sessionId) => {
    const detail = await all.sessions.get(sessionId, project)
    return detail?.turns.every(isOwn) ? detail : null
  }

  async function readTurn<Value>(id: string, read: (store: Readers) => Promise<Value | null>): Promise<Value | null> {
    return (await read(rest)) ?? ((await openTurn(id)) && read(all))
  }

  async function readTurns<Item>(ids: string[], read: (store: Readers) => Promise<Item[]>): Promise<Item[]> {
    const found = await read(rest)
    if (found.length > 0 || ids.length === 0) return found
    for (const id of ids) if (!(await openTurn(id))) return []
    return read(all)
  }

  async function existing(ids: string[]): Promise<Known[]> {
    const known = await rest.reads.existing(ids)
    const others = ids.filter((id) => !known.some((one) => one.id === id))
    for (const one of await all.reads.existing(others))
      if (await (one.kind === 'session' ? ownSession(one.id) : openTurn(one.turnId ?? one.id))) known.push(one)
    return known
  }

  return {
    ...all,
    ...rest,
    reads: {
      ...rest.reads,
      existing,
      untilScanned: all.reads.untilScanned,
      turn: openTurn,
      toolCall: (id, callId) => readTurn(id, ({ reads }) => reads.toolCall(id, callId)),
      span: (id, spanId) => readTurn(id, ({ reads }) => reads.span(id, spanId)),
      matches: (query) => readTurns(query.turnIds, ({ reads }) => reads.matches(query)),
    },
    sessions: {
      ...rest.sessions,
      get: async (id, within) =>
        (await rest.sessions.get(id, within)) ?? ((within ?? project) === project ? ownSession(id) : null),
    },
    history: { ...rest.history, transcript: (id) => readTurn(id, ({ history }) => history.transcript(id)) },
    issues: {
      ...rest.issues,
      mark: async (id, mark) => (await existing([id])).length > 0 && all.issues.mark(id, mark),
    },
    // A label can come before its turn, so it is the author who tells whose it is.
    labels: {
      ...all.labels,
      named: rest.labels.named,
      ofTurns: async (ids) =>
        (await all.labels.ofTurns(ids)).filter((label) => label.project !== project || label.author === user),
    },
  }
}
