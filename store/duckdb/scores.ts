import { withRows } from '../buckets.ts'
import { HELPFUL } from '../labels.ts'
import { POOL_SIZE, poolParameters, type ScoredTurn, type Scores, type Tally } from '../scores.ts'
import type { Connect } from './database.ts'
import { FLAGGED_TURNS } from './fragments.ts'
import { insert } from './insert.ts'
import { byPeriod, extentOf, periodParameters } from './periods.ts'
import { accessRecords } from './records.ts'
import { execute, select } from './rows.ts'

const IN_POOL = `is_agent AND coalesce(project = $project, project <> $special) AND (project <> $special OR agent = $agent)`
const UNIT = `if($scope = 'session', session_id, turn_id)`
const IS_LAST = `row_number() OVER (PARTITION BY project, ${UNIT} ORDER BY start_time DESC, turn_id) = 1`
const OF_VERSION = 'evaluator = $evaluator AND version = $version'
const WITHOUT = 'turn_id NOT IN (SELECT unnest($without))'

/** From 0 up to 1. */
const CHANCE = `(('0x' || left(md5(${UNIT}), 8))::UBIGINT / 4294967296)`

/** The rules have scanned them, so that a check of findings sees all that there are. */
function units(condition = 'true'): string {
  return `(
    SELECT project, turn_id, session_id, start_time, ${CHANCE} AS chance,
      max(received_at) OVER (PARTITION BY project, ${UNIT}) AS received_at
    FROM internal.turns WHERE ${IN_POOL} AND ${condition}
    QUALIFY ${IS_LAST} AND closed AND revision <= (SELECT scanned_revision FROM internal.progress))`
}

const LATEST = `(FROM ${units()} ORDER BY start_time DESC, turn_id LIMIT ${POOL_SIZE})`

function scored(condition: string): string {
  return `(
    SELECT s.*, session_id, start_time
    FROM (FROM internal.scores WHERE ${OF_VERSION} AND ${condition}) s JOIN internal.turns USING (project, turn_id)
    WHERE ${IN_POOL} QUALIFY ${IS_LAST})`
}

const DUE = `
  SELECT turn_id, received_at FROM ${units('received_at >= epoch_ms($since)')}
  WHERE chance < $share
    AND turn_id NOT IN (SELECT turn_id FROM internal.scores WHERE evaluator = $evaluator AND sampled)
    AND turn_id NOT IN (SELECT trace_id FROM internal.spans WHERE imported AND received_at >= epoch_ms($since))
  ORDER BY greatest(received_at, epoch_ms($quietBefore)), chance, turn_id LIMIT $limit`

const SAMPLE = `
  SELECT turn_id FROM ${LATEST}
  WHERE turn_id NOT IN (SELECT turn_id FROM internal.scores WHERE ${OF_VERSION} AND sampled AND verdict <> 'error')
  ORDER BY chance, turn_id LIMIT $limit`

const CANDIDATES = `
  WITH judged AS (SELECT project, turn_id, session_id, verdict FROM ${scored("verdict IN ('pass', 'fail')")}),
  unlabelled AS (
    SELECT *, verdict IS NULL AS is_unscored, md5($evaluator || turn_id) AS lot,
      coalesce(verdict = 'fail', turn_id IN ${FLAGGED_TURNS}
        OR turn_id IN (SELECT turn_id FROM internal.labels WHERE name = '${HELPFUL}' AND NOT good)) AS is_suspect
    FROM (FROM judged UNION ALL SELECT project, turn_id, session_id, NULL FROM ${LATEST} ANTI JOIN judged USING (turn_id))
    WHERE ${WITHOUT} AND turn_id NOT IN (
      SELECT turn_id FROM internal.labels WHERE name = $evaluator AND labelled_at >= epoch_ms($labelledSince))),
  spread AS (
    SELECT *, row_number() OVER (PARTITION BY is_suspect, is_unscored, project, session_id ORDER BY lot) AS nth
    FROM unlabelled)
  SELECT turn_id, is_suspect FROM spread
  QUALIFY row_number() OVER (PARTITION BY is_suspect ORDER BY is_unscored, nth, lot) <= $limit
  ORDER BY is_unscored, nth, lot`

const TALLIES = `
  SELECT period, count_if(verdict = 'pass') AS passed, count_if(verdict = 'fail') AS failed,
    count_if(verdict = 'unknown') AS unknown, count_if(verdict = 'error') AS errors
  FROM ${byPeriod(scored('sampled'))} GROUP BY period`

export function createScores(connect: Connect): Scores {
  const { rows, write } = accessRecords(connect)

  return {
    save: (score, options) =>
      write(async (connection) => {
        const key = { turnId: score.turnId, evaluator: score.evaluator, version: score.version }
        const same = `turn_id = $turnId AND ${OF_VERSION}`
        const [before] = await select<{ verdict: string; sampled: boolean }>(
          connection,
          `SELECT verdict, sampled FROM internal.scores WHERE ${same}`,
          key,
        )
        if (before && before.verdict !== 'error' && !options?.replace) {
          if (score.sampled) await execute(connection, `UPDATE internal.scores SET sampled = true WHERE ${same}`, key)
          return
        }
        if (before) await execute(connection, `DELETE FROM internal.scores WHERE ${same}`, key)
        const sampled = score.sampled || (before?.sampled ?? false)
        await insert(connection, 'scores', [
          { ...score, sampled, reason: score.reason.toWellFormed(), scoredAt: Date.now() },
        ])
      }),

    ofTurns: (turnIds, of) =>
      rows(
        `FROM internal.scores WHERE turn_id IN (SELECT unnest($turnIds)) ${of ? `AND ${OF_VERSION}` : ''}
         ORDER BY evaluator, version`,
        { turnIds, ...(of && { evaluator: of.evaluator, version: of.version }) },
      ),

    due: (pool, query) => rows(DUE, { ...poolParameters(pool), ...query }),

    latest: async (pool) =>
      (
        await rows<{ turnId: string }>(
          `SELECT turn_id FROM ${units()} ORDER BY start_time DESC LIMIT 1`,
          poolParameters(pool),
        )
      )[0]?.turnId,

    sample: async (pool, of, limit) =>
      (await rows<{ turnId: string }>(SAMPLE, { ...poolParameters(pool, of), limit })).map(({ turnId }) => turnId),

    candidates: (pool, of, query) => rows(CANDIDATES, { ...poolParameters(pool, of), ...query }),

    extent: (pool, of, period) => extentOf(connect, scored('sampled'), { ...poolParameters(pool, of), ...period }),

    async tallies(pool, of, periods) {
      const parameters = { ...poolParameters(pool, of), ...periodParameters(periods) }
      const counted = await rows<Tally & { period: number }>(TALLIES, parameters)
      return withRows(periods, counted, { passed: 0, failed: 0, unknown: 0, errors: 0 })
    },

    async list(pool, of, { offset, limit, ...filter }) {
      const parameters = { ...poolParameters(pool, of), ...filter }
      const matching = `FROM ${scored('true')} WHERE verdict = $verdict AND ${WITHOUT}`
      const [counted] = await rows<{ total: number }>(`SELECT count(*) AS total ${matching}`, parameters)
      const scores = await rows<ScoredTurn>(
        `SELECT s.*, left(input, 300) AS input
         FROM (${matching} ORDER BY start_time DESC, turn_id LIMIT $limit OFFSET $offset) s
         JOIN internal.turns USING (turn_id) ORDER BY s.start_time DESC, turn_id`,
        { ...parameters, offset, limit },
      )
      return { scores, total: counted?.total ?? 0 }
    },
  }
}
