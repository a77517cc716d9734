import type { Finding } from '../../finding.ts'
import type { Database } from '../database.ts'
import { ofTurns } from '../fragments.ts'
import type { Source } from './derived.ts'
import { followMarks } from './merges.ts'

type Stored = Finding & { foundAt: number; n: number; keptFrom: number }

/** Gives each finding what lists need of its turn. One whose turn is gone is left out. */
export async function withTurnFacts(database: Database, findings: Finding[]): Promise<object[]> {
  if (findings.length === 0) return []
  const turns = await database.select<{ turnId: string }>(
    `SELECT turn_id, session_id, user_id, agent, is_agent, closed, start_time, received_at, toUnixTimestamp(kept_from) AS kept_from_
     FROM internal.turns WHERE ${ofTurns()}`,
    { turnIds: [...new Set(findings.map(({ turnId }) => turnId))] },
  )
  const byId = new Map(turns.map((turn) => [turn.turnId, turn]))
  return findings.flatMap((finding) => (byId.has(finding.turnId) ? { ...finding, ...byId.get(finding.turnId) } : []))
}

export async function replaceFindings(database: Database, sources: Source[], findings: Finding[]): Promise<void> {
  const turnIds = sources.flatMap(({ traces }) => traces.flatMap(({ traceId, known }) => (known ? traceId : [])))
  const before =
    turnIds.length > 0
      ? await database.select<Stored>(
          'SELECT * EXCEPT (edition, kept_from), toUnixTimestamp(kept_from) AS kept_from_ FROM internal.findings WHERE turn_id IN $turnIds',
          { turnIds },
        )
      : []
  const [known, now] = [new Set(turnIds), Date.now()]
  const foundAt = new Map(before.map((finding) => [finding.turnId + finding.issueId, finding.foundAt]))
  const current = [
    ...findings.map((finding, n) => ({
      ...finding,
      n,
      foundAt: foundAt.get(finding.turnId + finding.issueId) ?? (known.has(finding.turnId) ? now : 0),
    })),
    ...before.filter(({ model }) => model !== null),
  ]
  const kept = new Set(current.map(({ turnId, findingId }) => turnId + findingId))
  const gone = before.flatMap(({ turnId, findingId, keptFrom }) =>
    kept.has(turnId + findingId) ? [] : { turnId, findingId, keptFrom, gone: 1 },
  )
  await database.put('findings', [...(await withTurnFacts(database, current)), ...gone])
  await followMarks(database, sources)
}
