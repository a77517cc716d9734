import type { Each, Extent, Period } from './buckets.ts'
import type { Parameters } from './statement.ts'

/** What a program or a model made of a turn. It is a record, which no rescan changes, and never a person's label. */
export interface Score {
  project: string
  /** A session's score hangs on the turn that was its last. */
  turnId: string
  evaluator: string
  version: number
  /** `unknown` and `error` are no score: they count in no rate. */
  verdict: 'pass' | 'fail' | 'unknown' | 'error'
  reason: string
  model: string | null
  judgeTraceId: string | null
  /** Chance picked its turn. Only these tell of the traffic, since the turns that people label lean towards failures. */
  sampled: boolean
  scoredAt: number
}

export type EvaluatorVersion = Pick<Score, 'evaluator' | 'version'>

/** The closed turns that an evaluator may look at. With the scope `session`, only the last turn of each. */
export interface Pool {
  scope: 'turn' | 'session'
  /** Without it, all projects but the special one. */
  project: string | undefined
  /** In this project, only this agent's turns. */
  special: { project: string; agent: string }
}

export interface Tally {
  passed: number
  failed: number
  unknown: number
  errors: number
}

export interface ScoredTurn extends Score {
  sessionId: string
  startTime: number
  input: string | null
}

export interface Candidate {
  turnId: string
  /** The version failed it. Or else it has no verdict, and a rule flagged it or a person gave it a thumbs-down. */
  isSuspect: boolean
}

/** Chance is a hash of the turn's or session's id, so a sample is the same whenever it is drawn. */
export interface Scores {
  /** A verdict stays unless it is to be replaced, and an error gives way to the next attempt. Once sampled, always sampled. */
  save(score: Omit<Score, 'scoredAt'>, options?: { replace: boolean }): Promise<void>
  ofTurns(turnIds: string[], of?: EvaluatorVersion): Promise<Score[]>
  /**
   * Traffic since then that is in the share, and that no version has sampled. First come those that have been quiet
   * since `quietBefore`, in an order of chance, and then the rest, the longest quiet first.
   */
  due(
    pool: Pool,
    query: { evaluator: string; share: number; since: number; quietBefore: number; limit: number },
  ): Promise<{ turnId: string; receivedAt: number }[]>
  latest(pool: Pool): Promise<string | undefined>
  /** Picks by chance among the latest `POOL_SIZE`, of those that the version has not sampled or met an error on. */
  sample(pool: Pool, of: EvaluatorVersion, limit: number): Promise<string[]>
  /**
   * Up to `limit` suspects and as many others, with no label since then, among the latest `POOL_SIZE` and those that
   * the version has scored. They are spread over sessions, and those with a verdict come first.
   */
  candidates(
    pool: Pool,
    of: EvaluatorVersion,
    query: { labelledSince: number; without: string[]; limit: number },
  ): Promise<Candidate[]>
  /** These two are of sampled scores, and a session counts by its latest. */
  extent(pool: Pool, of: EvaluatorVersion, period: Period): Promise<Extent | null>
  tallies<Periods extends readonly Period[]>(
    pool: Pool,
    of: EvaluatorVersion,
    periods: Periods,
  ): Promise<Each<Periods, Tally>>
  /** The latest turn first. */
  list(
    pool: Pool,
    of: EvaluatorVersion,
    query: { verdict: Score['verdict']; without: string[]; offset: number; limit: number },
  ): Promise<{ scores: ScoredTurn[]; total: number }>
}

export const POOL_SIZE = 5000

export function poolParameters({ scope, project, special }: Pool, of?: EvaluatorVersion): Parameters {
  const edition = of && { evaluator: of.evaluator, version: of.version }
  return { scope, project: project ?? null, special: special.project, agent: special.agent, ...edition }
}
