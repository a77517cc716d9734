import type { SessionDetail, SessionSummary } from '../../sessions.ts'
import type { Database } from '../database.ts'
import { FLAGS, IN_PROJECT, ofTurns, SESSION_COST, SEVERITY_LIST, SEVERITY_RANK, TURN_SUMMARY } from '../fragments.ts'

const first = (value: string): string => `argMin(${value}, (start_time, turn_id))`

const TOTALS = `
  SELECT project, session_id, ${first('user_id')} AS user_id_, ${first('turn_id')} AS first_turn_id, ${first('name')} AS name_,
    ${first('tuple(leftUTF8(input, 300))')}.1 AS input_, min(start_time) AS start_time_, max(start_time) AS last_turn_time,
    sum(duration_ms) AS duration_ms_, count() AS turns, sum(input_tokens) AS input_tokens_, sum(output_tokens) AS output_tokens_,
    ${SESSION_COST} AS cost_usd_
  FROM internal.turns WHERE ${ofTurns()} GROUP BY project, session_id ORDER BY last_turn_time DESC, project`

const FLAGS_BY_RULE = `
  SELECT project, session_id, rule, ${SEVERITY_LIST}[max(${SEVERITY_RANK})] AS severity_, count() AS findings,
    argMin(message, (-${SEVERITY_RANK}, start_time, finding_id)) AS message_, if(countIf(model IS NULL) = 0, max(model), NULL) AS model_
  FROM ${FLAGS} WHERE turn_id IN $turnIds GROUP BY project, session_id, rule ORDER BY max(${SEVERITY_RANK}) DESC, rule`

type Flag = SessionSummary['flags'][number] & Pick<SessionSummary, 'project' | 'sessionId'>

/** Sums up the sessions of some turns, the one that was active last first. */
export async function readSummaries(database: Database, turnIds: string[]): Promise<SessionSummary[]> {
  const [totals, flags] = await Promise.all([
    database.select<Omit<SessionSummary, 'flags'>>(TOTALS, { turnIds }),
    database.select<Flag>(FLAGS_BY_RULE, { turnIds }),
  ])
  return totals.map((session) => ({
    ...session,
    flags: flags.flatMap(({ project, sessionId, ...flag }) =>
      project === session.project && sessionId === session.sessionId ? flag : [],
    ),
  }))
}

type Turn = SessionDetail['turns'][number]

export async function readSession(
  database: Database,
  sessionId: string,
  project: string | undefined,
): Promise<SessionDetail | null> {
  const turnsOf = (condition: string, id: string, within?: string): Promise<Turn[]> =>
    database.select(
      `SELECT ${TURN_SUMMARY} FROM internal.turns WHERE ${condition} AND ${IN_PROJECT} ORDER BY start_time, turn_id`,
      {
        id,
        turnIds: [id],
        project: within || null,
      },
    )
  let turns = await turnsOf('session_id = $id', sessionId, project)
  for (const named of turns.length > 0 ? [] : await turnsOf(ofTurns(), sessionId, project))
    turns = await turnsOf('session_id = $id', named.sessionId, named.project)
  if (turns.length === 0) return null
  const turnIds = turns.map(({ turnId }) => turnId)
  const [[session], flagged] = await Promise.all([
    readSummaries(database, turnIds),
    database.select<Pick<Turn, 'turnId' | 'findings' | 'severity'>>(
      `SELECT turn_id, count() AS findings, ${SEVERITY_LIST}[max(${SEVERITY_RANK})] AS severity_ FROM ${FLAGS}
       WHERE turn_id IN $turnIds GROUP BY turn_id`,
      { turnIds },
    ),
  ])
  if (!session) return null
  const byTurn = new Map(flagged.map((flags) => [flags.turnId, flags]))
  const own = turns.filter((turn) => turn.project === session.project)
  return { session, turns: own.map((turn) => ({ ...turn, findings: 0, severity: null, ...byTurn.get(turn.turnId) })) }
}
