import { ESCAPE, keyPattern, namePattern, TRACE_ID } from '../clues.ts'
import type { Clues, Doomed, Erasure, Records, Subject } from '../erasure.ts'
import type { Parameters } from '../statement.ts'
import type { Database } from './database.ts'
import { IN_PROJECT } from './fragments.ts'
import { removeTurns } from './pruning.ts'

/** People have labelled or marked it, or labelled a later turn of its session. */
export const SPARED_TURNS = `(
  SELECT turn_id FROM internal.marks UNION ALL
  SELECT turn_id FROM (SELECT project, session_id, turn_id, start_time FROM internal.turns) t JOIN (
    SELECT project, session_id, max(start_time) AS until FROM internal.turns
    WHERE turn_id IN (SELECT turn_id FROM internal.labels) GROUP BY project, session_id) l
  USING (project, session_id) WHERE start_time <= until)`

/** Those of some turns with a span or a log record that has the subject's id under a key such as `app.user_id`. */
const naming = (condition: string): string => `(${condition} AND turn_id IN (
  SELECT turn_id FROM internal.traces WHERE trace_id IN (
    SELECT trace_id FROM stored.spans
    WHERE trace_id IN (SELECT arrayJoin(trace_ids) FROM internal.turns WHERE ${IN_PROJECT} AND ${condition})
      AND match(concat(attributes, resource, events), $pattern))))`

const IS_USERS = `(user_id = $id OR ${naming('user_id IS NULL')})`

const CHOSEN: Record<Subject['kind'], string> = {
  project: 'project = $id',
  session: `${IN_PROJECT} AND (session_id = $id OR ${naming('(session_id = turn_id OR NOT is_agent)')})`,
  // Senders often name the user in one turn of a session only.
  user: `${IN_PROJECT} AND (user_id = $id OR user_id IS NULL AND (project, session_id) IN (
    SELECT project, session_id FROM internal.turns WHERE ${IN_PROJECT} AND ${IS_USERS}))`,
}

const described = (condition: string): string =>
  `SELECT turn_id, project, session_id, trace_ids, records AS spans FROM internal.turns WHERE ${condition}`

const quotes = (text: string): string => `(
  arrayExists(id -> id IN $traceIds, extractAll(replaceRegexpAll(${text}, $escape, ' '), '${TRACE_ID}'))
  OR $names != '' AND match(${text}, $names))`

const parametersOf = ({ traceIds, names }: Clues): Parameters => ({
  traceIds,
  names: names.map(namePattern).join('|'),
  escape: ESCAPE,
})

const REPORTS = `project = $project OR trace_id IN $traceIds OR ${quotes("concat_ws(' ', happens, cause, fix, evidence)")}`

export function createErasure(database: Database): Erasure {
  const { select, selectOne } = database
  const ofReports = ({ project, quoting }: Records): Parameters => ({
    project: project ?? null,
    ...parametersOf(quoting),
  })

  return {
    oldest: (query) =>
      select(
        `SELECT turn_id, greatest(span_count, 1) AS spans FROM internal.turns
         WHERE closed AND age < $before AND turn_id NOT IN ${SPARED_TURNS}
         ORDER BY least(start_time, toFloat64(received_at)) AS age, turn_id LIMIT $limit`,
        query,
      ),
    countSpans: async () =>
      (await selectOne<{ spans: number }>('SELECT sum(greatest(span_count, 1)) AS spans FROM internal.turns')).spans,
    turnsOf: ({ kind, id, project = null }) =>
      select<Doomed>(described(CHOSEN[kind]), { id, project, pattern: kind === 'project' ? '' : keyPattern(kind, id) }),
    turnsQuoting: (clues, { project = null, also }) =>
      select(
        described(`${IN_PROJECT} AND turn_id IN (
          SELECT turn_id FROM internal.traces WHERE trace_id IN $also
            OR trace_id IN (SELECT trace_id FROM stored.spans WHERE ${IN_PROJECT} AND ${quotes('concat(attributes, events)')}))`),
        { project, also, ...parametersOf(clues) },
      ),
    async judgesOf(turnIds) {
      const sql =
        'SELECT judge_trace_id AS id FROM internal.scores WHERE turn_id IN $turnIds AND judge_trace_id IS NOT NULL'
      return (await select<{ id: string }>(sql, { turnIds })).map(({ id }) => id)
    },
    count: (turnIds, records) =>
      selectOne(
        `SELECT (SELECT count() FROM internal.findings WHERE turn_id IN $turnIds) AS findings,
           (SELECT count() FROM internal.labels WHERE turn_id IN $turnIds OR project = $project OR author = $author) AS labels,
           (SELECT count() FROM internal.scores WHERE turn_id IN $turnIds OR project = $project) AS scores,
           (SELECT count() FROM internal.reports WHERE ${REPORTS}) AS reports`,
        { turnIds, author: records.author ?? null, ...ofReports(records) },
      ),
    removeTurns: (turnIds) => removeTurns(database, turnIds),
    // It keeps none.
    updateSummaries: async () => undefined,
    async removeRecords(records) {
      const { project, author } = records
      if (project !== undefined) {
        for (const table of ['issue_states', 'labels', 'marks', 'scores', 'readings'])
          await database.execute(`DELETE FROM local.${table} WHERE project = $project`, { project })
      }
      // A deletion runs on each replica by itself, so what it depends on is read first.
      const quoting = `SELECT report_id AS id FROM stored.reports WHERE ${REPORTS}`
      const ids = (await select<{ id: string }>(quoting, ofReports(records))).map(({ id }) => id)
      if (ids.length > 0) await database.execute('DELETE FROM local.reports WHERE report_id IN $ids', { ids })
      if (author !== undefined) await database.execute('DELETE FROM local.labels WHERE author = $author', { author })
    },
  }
}
