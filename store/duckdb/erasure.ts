import { ESCAPE, keyPattern, namePattern, TRACE_ID } from '../clues.ts'
import type { Clues, Doomed, Erasure, Records, Subject } from '../erasure.ts'
import type { Parameters } from '../statement.ts'
import type { Connect } from './database.ts'
import { OF_TURNS } from './fragments.ts'
import { removeTurns } from './pruning.ts'
import type { Recent } from './recent.ts'
import { execute, inTransaction, select, selectOne } from './rows.ts'
import { ALL, type Summaries } from './summaries/upkeep.ts'

const IN_PROJECT = 'project = coalesce($project, project)'

const OLDEST = `
  WITH labelled AS (
    SELECT project, session_id, max(start_time) AS until FROM internal.turns SEMI JOIN internal.labels USING (turn_id) GROUP BY ALL)
  SELECT turn_id, greatest(span_count, 1) AS spans FROM internal.turns t
  ANTI JOIN labelled l ON t.project = l.project AND t.session_id = l.session_id AND t.start_time <= l.until
  WHERE closed AND least(start_time, received_at) < epoch_ms($before) AND turn_id NOT IN (SELECT turn_id FROM internal.marks)
  ORDER BY least(start_time, received_at), turn_id LIMIT $limit`

/** The turns with a span or a log record that has the subject's id under a key such as `app.user_id`. */
const NAMING = `(
  SELECT turn_id FROM internal.traces WHERE trace_id IN (
    SELECT trace_id FROM internal.spans
    WHERE trace_id IN (SELECT trace_id FROM internal.traces SEMI JOIN nobodys USING (turn_id))
      AND regexp_matches(concat(attributes, resource, events), $pattern)))`

const CHOSEN: Record<Subject['kind'], string> = {
  project: 'SELECT turn_id FROM internal.turns WHERE project = $id',
  session: `
    WITH nobodys AS (SELECT turn_id FROM internal.turns WHERE ${IN_PROJECT} AND (session_id = turn_id OR NOT is_agent))
    SELECT turn_id FROM internal.turns WHERE ${IN_PROJECT} AND session_id = $id UNION FROM ${NAMING}`,
  // Senders often name the user in one turn of a session only.
  user: `
    WITH nobodys AS (SELECT turn_id FROM internal.turns WHERE ${IN_PROJECT} AND user_id IS NULL),
    own AS (FROM internal.turns WHERE ${IN_PROJECT} AND (user_id = $id OR turn_id IN ${NAMING}))
    SELECT turn_id FROM own
    UNION SELECT turn_id FROM internal.turns SEMI JOIN own USING (project, session_id) WHERE user_id IS NULL`,
}

function described(turnIds: string): string {
  return `
    WITH chosen AS MATERIALIZED (SELECT turn_id, trace_id FROM internal.traces WHERE turn_id IN (${turnIds})),
    counted AS (SELECT trace_id, count(*) AS spans FROM internal.spans SEMI JOIN chosen USING (trace_id) GROUP BY trace_id)
    SELECT turn_id, project, session_id, list(trace_id) AS trace_ids, coalesce(sum(spans), 0) AS spans
    FROM chosen JOIN internal.turns USING (turn_id) LEFT JOIN counted USING (trace_id) GROUP BY turn_id, project, session_id`
}

/** The keys of those rows, each a key and a text, that quote a clue. */
function quoting(rows: string): string {
  return `
    SELECT key FROM (
      SELECT key, unnest(regexp_extract_all(regexp_replace(text, '${ESCAPE}', ' ', 'g'), '${TRACE_ID}')) AS id FROM (${rows}))
    WHERE id IN (SELECT unnest($traceIds))
    UNION SELECT key FROM (${rows}) WHERE $names <> '' AND regexp_matches(text, $names)`
}

const parametersOf = ({ traceIds, names }: Clues): Parameters => ({ traceIds, names: names.map(namePattern).join('|') })

const REPORTS = `project = $project OR trace_id IN (SELECT unnest($traceIds)) OR report_id IN (${quoting(
  "SELECT report_id AS key, concat_ws(' ', happens, cause, fix, evidence) AS text FROM internal.reports",
)})`

export function createErasure(connect: Connect, recent: Pick<Recent, 'forget'>, summaries: Summaries): Erasure {
  const rows = <Row>(sql: string, parameters: Parameters): Promise<Row[]> =>
    connect((connection) => select<Row>(connection, sql, parameters))
  const ofReports = ({ project, quoting }: Records): Parameters => ({
    project: project ?? null,
    ...parametersOf(quoting),
  })

  function turnsOf({ kind, id, project }: Subject): Promise<Doomed[]> {
    if (kind === 'project') return rows(described(CHOSEN.project), { id })
    return rows(described(CHOSEN[kind]), { id, project: project ?? null, pattern: keyPattern(kind, id) })
  }

  return {
    oldest: (query) => rows(OLDEST, query),
    countSpans: async () =>
      (
        await rows<{ spans: number }>(
          'SELECT coalesce(sum(greatest(span_count, 1)), 0) AS spans FROM internal.turns',
          {},
        )
      )[0]?.spans ?? 0,
    turnsOf,
    turnsQuoting: (clues, { project, also }) =>
      rows(
        described(`
          SELECT turn_id FROM internal.traces WHERE ${IN_PROJECT} AND (trace_id IN (SELECT unnest($also)) OR trace_id IN (${quoting(
            `SELECT trace_id AS key, concat(attributes, events) AS text FROM internal.spans WHERE ${IN_PROJECT}`,
          )}))`),
        { project: project ?? null, also, ...parametersOf(clues) },
      ),
    async judgesOf(turnIds) {
      const sql = `SELECT judge_trace_id AS id FROM internal.scores WHERE ${OF_TURNS} AND judge_trace_id IS NOT NULL`
      return (await rows<{ id: string }>(sql, { turnIds })).map(({ id }) => id)
    },
    count: (turnIds, records) =>
      connect((connection) =>
        selectOne(
          connection,
          `SELECT (SELECT count(*) FROM internal.findings WHERE ${OF_TURNS}) AS findings,
             (SELECT count(*) FROM internal.labels WHERE ${OF_TURNS} OR project = $project OR author = $author) AS labels,
             (SELECT count(*) FROM internal.scores WHERE ${OF_TURNS} OR project = $project) AS scores,
             (SELECT count(*) FROM internal.reports WHERE ${REPORTS}) AS reports`,
          { turnIds, author: records.author ?? null, ...ofReports(records) },
        ),
      ),
    removeTurns: (turnIds) => connect((connection) => removeTurns(connection, turnIds)).finally(() => recent.forget()),
    updateSummaries: () => summaries.reading(...ALL)(async () => undefined),
    removeRecords: (records) =>
      connect((connection) =>
        inTransaction(connection, async () => {
          const { project, author = null } = records
          if (project !== undefined) {
            for (const name of ['issue_states', 'labels', 'marks', 'scores', 'readings'])
              await execute(connection, `DELETE FROM internal.${name} WHERE project = $project`, { project })
          }
          await execute(connection, `DELETE FROM internal.reports WHERE ${REPORTS}`, ofReports(records))
          await execute(connection, 'DELETE FROM internal.labels WHERE author = $author', { author })
        }),
      ),
  }
}
