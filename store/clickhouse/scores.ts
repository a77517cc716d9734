import pLimit from 'p-limit'
import { type Extent, withRows } from '../buckets.ts'
import { HELPFUL } from '../labels.ts'
import {
  type EvaluatorVersion,
  POOL_SIZE,
  type Pool,
  poolParameters,
  type Score,
  type ScoredTurn,
  type Scores,
  type Tally,
} from '../scores.ts'
import type { Parameters } from '../statement.ts'
import type { Database } from './database.ts'
import type { Revisions } from './feed/changes.ts'
import { extentOf, FLAGGED_TURNS, inPeriods, periodOf } from './fragments.ts'
import { withInputs } from './inputs.ts'

const IN_POOL =
  'is_agent AND ifNull(project = $project, project != $special) AND (project != $special OR agent = $agent)'
const UNIT = "if($scope = 'session', session_id, turn_id)"
const IS_LAST = `row_number() OVER (PARTITION BY project, ${UNIT} ORDER BY start_time DESC, turn_id) = 1`
const OF_VERSION = 'evaluator = $evaluator AND version = $version'
const SCORES = '(SELECT * EXCEPT (edition, gone, kept_from) FROM internal.scores)'

/** From 0 up to 1. */
const CHANCE = `bitShiftRight(halfMD5(${UNIT}), 32) / 4294967296`

/** The rules have scanned them, so that a check of findings sees all that there are. */
function units(condition = 'true'): string {
  return `(
    SELECT project, turn_id, session_id, start_time, imported, ${CHANCE} AS chance,
      max(received_at) OVER (PARTITION BY project, ${UNIT}) AS last_received
    FROM internal.turns WHERE ${IN_POOL} AND ${condition} QUALIFY ${IS_LAST} AND closed AND revision <= $scanned)`
}

const LATEST = `(SELECT * FROM ${units()} ORDER BY start_time DESC, turn_id LIMIT ${POOL_SIZE})`

function scored(condition: string): string {
  const scores = `(SELECT * FROM ${SCORES} WHERE ${OF_VERSION} AND ${condition})`
  return `(
    SELECT * FROM ${scores} s JOIN (
      SELECT turn_id, session_id, start_time FROM internal.turns WHERE ${IN_POOL} AND turn_id IN (SELECT turn_id FROM ${scores})) t
    USING (turn_id) QUALIFY ${IS_LAST})`
}

const DUE = `
  SELECT turn_id, last_received AS received_at_ FROM ${units('received_at >= $since')}
  WHERE chance < $share AND NOT imported AND turn_id NOT IN (SELECT turn_id FROM internal.scores WHERE evaluator = $evaluator AND sampled)
  ORDER BY greatest(last_received, toInt64($quietBefore)), chance, turn_id LIMIT $limit`

const SAMPLE = `
  SELECT turn_id FROM ${LATEST}
  WHERE turn_id NOT IN (SELECT turn_id FROM internal.scores WHERE ${OF_VERSION} AND sampled AND verdict != 'error')
  ORDER BY chance, turn_id LIMIT $limit`

const CANDIDATES = `
  WITH judged AS (SELECT project, turn_id, session_id, toString(verdict) AS verdict_ FROM ${scored("verdict IN ('pass', 'fail')")}),
  unlabelled AS (
    SELECT *, verdict_ = '' AS is_unscored, MD5(concat($evaluator, turn_id)) AS lot,
      toBool(if(is_unscored, turn_id IN ${FLAGGED_TURNS}
        OR turn_id IN (SELECT turn_id FROM internal.labels WHERE name = '${HELPFUL}' AND NOT good), verdict_ = 'fail')) AS is_suspect
    FROM (
      SELECT * FROM judged
      UNION ALL SELECT project, turn_id, session_id, '' FROM ${LATEST} WHERE turn_id NOT IN (SELECT turn_id FROM judged))
    WHERE turn_id NOT IN $without
      AND turn_id NOT IN (SELECT turn_id FROM internal.labels WHERE name = $evaluator AND labelled_at >= $labelledSince))
  SELECT turn_id, is_suspect FROM (
    SELECT *, row_number() OVER (PARTITION BY is_suspect, is_unscored, project, session_id ORDER BY lot) AS nth FROM unlabelled)
  ORDER BY is_unscored, nth, lot LIMIT $limit BY is_suspect`

const TALLY = `countIf(verdict = 'pass') AS passed, countIf(verdict = 'fail') AS failed,
  countIf(verdict = 'unknown') AS unknown_, countIf(verdict = 'error') AS errors`

export function createScores(database: Database, revisions: Revisions): Scores {
  const oneAtATime = pLimit(1)
  const inPool = <Row>(sql: string, pool: Pool, of?: EvaluatorVersion, more: Parameters = {}): Promise<Row[]> =>
    database.select(sql, { ...poolParameters(pool, of), scanned: revisions.scanned, ...more })

  const ofTurns: Scores['ofTurns'] = (turnIds, of) =>
    database.select(
      `SELECT * FROM ${SCORES} WHERE turn_id IN $turnIds ${of ? `AND ${OF_VERSION}` : ''} ORDER BY evaluator, version`,
      { turnIds, ...(of && { evaluator: of.evaluator, version: of.version }) },
    )

  return {
    ofTurns,
    save: (score, options) =>
      oneAtATime(async () => {
        const [before] = await ofTurns([score.turnId], score)
        const stays = before && before.verdict !== 'error' && !options?.replace
        const kept: Score = stays ? before : { ...score, scoredAt: Date.now() }
        await database.put('scores', [{ ...kept, sampled: score.sampled || (before?.sampled ?? false) }])
      }),

    due: (pool, query) => inPool(DUE, pool, undefined, query),

    latest: async (pool) =>
      (await inPool<{ turnId: string }>(`SELECT turn_id FROM ${units()} ORDER BY start_time DESC LIMIT 1`, pool))[0]
        ?.turnId,

    sample: async (pool, of, limit) =>
      (await inPool<{ turnId: string }>(SAMPLE, pool, of, { limit })).map(({ turnId }) => turnId),

    candidates: (pool, of, query) => inPool(CANDIDATES, pool, of, query),

    extent: async (pool, of, { from, to }) =>
      (await inPool<Extent>(extentOf(scored('sampled')), pool, of, { from, to }))[0] ?? null,

    async tallies(pool, of, periods) {
      const sql = `SELECT ${periodOf(periods)} AS period, ${TALLY} FROM ${scored('sampled')} WHERE ${inPeriods(periods)} GROUP BY period`
      return withRows(periods, await inPool<Tally & { period: number }>(sql, pool, of), {
        passed: 0,
        failed: 0,
        unknown: 0,
        errors: 0,
      })
    },

    async list(pool, of, query) {
      const matching = `FROM ${scored('true')} WHERE verdict = $verdict AND turn_id NOT IN $without`
      const [counted] = await inPool<{ total: number }>(`SELECT count() AS total ${matching}`, pool, of, query)
      const page = `SELECT * ${matching} ORDER BY start_time DESC, turn_id LIMIT $limit OFFSET $offset`
      return {
        scores: await withInputs(database, await inPool<ScoredTurn>(page, pool, of, query)),
        total: counted?.total ?? 0,
      }
    },
  }
}
