import { setTimeout as sleep } from 'node:timers/promises'
import { heldByAgents } from '../agent/forget.ts'
import { OWN_PROJECT } from '../agent/own-project.ts'
import type { DataCare } from '../api/data.ts'
import type { Services } from '../api/services.ts'
import { heldByEvals } from '../evals/forget.ts'
import { alertsOf } from '../rules/alerts/forget.ts'
import { finderOf } from '../store/clues.ts'
import type { Clues, Doomed, Holding, Records, Subject, Trail } from '../store/erasure.ts'
import type { Telemetry } from '../store/telemetry.ts'
import type { Workspace } from '../store/workspace.ts'
import { demoOf } from './demo.ts'

export interface DeletionOptions
  extends Pick<Services, 'telemetry' | 'engine' | 'assistant' | 'investigator' | 'evals' | 'memories'> {
  workspace: Workspace
  flushOwnSpans(): Promise<void>
  redactText(text: string): Promise<string>
  /** Null if nothing has ever been replayed. */
  replays(): Promise<(Pick<Telemetry, 'erasure'> & Pick<Services['engine'], 'between'>) | null>
}

/** Under steady traffic the scan may never be done, but by then it is past what came before the request. */
const CATCH_UP_MS = 10_000
const STEP_TURNS = 2000

/** A plain word or a small number is in many texts by chance. */
const isTelling = (name: string): boolean => name.length >= 8 && /[^\p{L} ]/u.test(name)
const idsOf = (turns: Doomed[]): string[] => turns.map(({ turnId }) => turnId)
const distinct = (turns: Doomed[]): Doomed[] => [...new Map(turns.map((turn) => [turn.turnId, turn])).values()]
const tracesOf = (turns: Doomed[]): string[] => turns.flatMap(({ traceIds }) => traceIds)

/** Finds a session, a user or a project in every store, and deletes it there. */
export function createDeletion(options: DeletionOptions): Pick<DataCare, 'preview' | 'erase'> {
  const { telemetry, workspace, engine } = options
  const { erasure } = telemetry
  const catchUp = (): Promise<unknown> => Promise.race([engine.drain(), sleep(CATCH_UP_MS, undefined, { ref: false })])

  /** An id that redaction covers is stored as its marker, from the time that redaction was switched on. */
  async function turnsOf({ erasure: store }: Pick<Telemetry, 'erasure'>, subject: Subject): Promise<Doomed[]> {
    const ids = new Set([subject.id, await options.redactText(subject.id)])
    return distinct((await Promise.all([...ids].map((id) => store.turnsOf({ ...subject, id })))).flat())
  }

  async function follow(subject: Subject): Promise<{ turns: Doomed[]; clues: Clues; trail: Trail }> {
    const { kind, id, project } = subject
    await catchUp()
    const turns = await turnsOf(telemetry, subject)
    const sessions = new Set(turns.map((turn) => JSON.stringify([turn.project, turn.sessionId])))
    // With a project, the same name elsewhere is someone else's. A project's own name is in every prompt of ours.
    const names = kind !== 'project' && project === undefined && isTelling(id) ? [id] : []
    const clues = { traceIds: tracesOf(turns), names }
    const isIn = finderOf(clues)
    const trail: Trail = {
      project: kind === 'project' ? id : undefined,
      user: kind === 'user' && project === undefined ? id : undefined,
      hasSession: (within, sessionId) =>
        sessions.has(JSON.stringify([within, sessionId])) ||
        (kind === 'session' && sessionId === id && (project ?? within) === within),
      isIn,
      logs: (await workspace.search(isIn)).logs,
    }
    return { turns, clues, trail }
  }

  async function survey(
    subject: Subject,
  ): Promise<{ turns: Doomed[]; trail: Trail; held: Omit<Holding, 'remove'>[]; remove(): Promise<void> }> {
    const { turns, clues, trail } = await follow(subject)
    const copies = [
      ...(await heldByAgents(workspace, options, trail)),
      ...(await heldByEvals(workspace, options.evals, trail)),
      await alertsOf(workspace, trail),
      await demoOf(workspace, trail),
    ]
    const replays = await options.replays()
    const linked = [...copies.flatMap(({ traceIds = [] }) => traceIds), ...(await erasure.judgesOf(idsOf(turns)))]
    const replayedTurns = async (): Promise<Doomed[]> => {
      if (!replays) return []
      const found = [
        ...(await turnsOf(replays, subject)),
        ...(await replays.erasure.turnsQuoting(clues, { also: linked })),
      ]
      return distinct(found)
    }
    const replayed = await replayedTurns()
    const chosen = new Set(idsOf(turns))
    const ownTurns = async (): Promise<Doomed[]> => {
      const names = [...clues.names, ...copies.flatMap(({ sessionIds = [] }) => sessionIds)]
      const wider = { names, traceIds: [...clues.traceIds, ...tracesOf(replayed)] }
      return (await erasure.turnsQuoting(wider, { project: OWN_PROJECT, also: linked })).filter(
        ({ turnId }) => !chosen.has(turnId),
      )
    }
    const own = await ownTurns()
    // A report outlives its own trace, unless that goes for quoting the subject.
    const quoting = { ...clues, traceIds: [...(trail.project === OWN_PROJECT ? [] : clues.traceIds), ...tracesOf(own)] }
    const records: Records = { project: trail.project, author: trail.user, quoting }
    const counts = await erasure.count([...chosen, ...idsOf(own)], records)
    const held = [
      { what: 'turns', count: turns.length },
      { what: 'spans and log records', count: turns.reduce((sum, { spans }) => sum + spans, 0) },
      ...Object.entries(counts).map(([what, count]) => ({ what, count })),
      ...copies,
      { what: 'traces of replays', count: replayed.length },
      { what: "turns of Tracehound's own agents", count: own.length },
    ]

    // The turns go last. They are what all else is found by, so a deletion that was cut off can be run again.
    async function remove(): Promise<void> {
      for (const holding of copies) await holding.remove()
      // What was cancelled just now has sent its last spans.
      if (copies.some(({ count }) => count > 0)) await options.flushOwnSpans().then(catchUp)
      await replays?.between(async () => replays.erasure.removeTurns(idsOf(await replayedTurns())))
      await engine.between(() => erasure.removeRecords(records))
      const turnIds = [...idsOf(await ownTurns()), ...new Set([...chosen, ...idsOf(await turnsOf(telemetry, subject))])]
      for (let at = 0; at < turnIds.length; at += STEP_TURNS)
        await engine.between(() => erasure.removeTurns(turnIds.slice(at, at + STEP_TURNS)))
      for (const store of [telemetry, replays]) await store?.erasure.updateSummaries()
    }
    return { turns, trail, remove, held: held.flatMap(({ what, count }) => (count > 0 ? { what, count } : [])) }
  }

  return {
    async preview(subject) {
      const { held, turns } = await survey(subject)
      return { held, projects: [...new Set(turns.map(({ project }) => project))].sort() }
    },
    async erase(subject) {
      const { held, trail, remove } = await survey(subject)
      await remove()
      const named = JSON.stringify(subject.id)
      const { collections, logs } = await workspace.search((text) => trail.isIn(text) || text.includes(named))
      // A log's name is its kind and an id, and a chat's is only an id.
      const kinds = [...logs].map((log) => (log.includes('-') ? `${log.split('-')[0]}s` : 'chats'))
      return { held, stillIn: [...new Set([...collections, ...kinds])].sort() }
    },
  }
}
