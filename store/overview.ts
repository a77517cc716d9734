import type { Each, Extent, Period } from './buckets.ts'

/** The agents' turns that began in the period. A call belongs to the time of its turn. */
export interface Scope extends Period {
  project: string | undefined
}

/** Percentiles are exact while the periods asked for have at most so many turns. Beyond, they are within 4%. */
export const MOST_TURNS_RANKED = 10_000

export interface Overview {
  extent(scope: Scope): Promise<Extent | null>
  /** Gives each of some periods, which do not overlap, with its figures. */
  figures<Periods extends readonly Period[]>(
    project: string | undefined,
    periods: Periods,
  ): Promise<Each<Periods, Figures>>
  /** The most called first. */
  tools(scope: Scope, limit: number): Promise<Breakdown<CallFigures>>
  models(scope: Scope, limit: number): Promise<Breakdown<CallFigures & Spending>>
}

export interface Spending {
  inputTokens: number | null
  outputTokens: number | null
  /** Of what has a price. It is the whole cost only when the next two are 0. */
  costUsd: number | null
  unpricedTokens: number
  /** Model calls that did not fail, and told neither their tokens nor their cost. */
  uncountedCalls: number
}

export interface Figures extends Spending {
  turns: number
  sessions: number
  flaggedTurns: number
  /** Of the closed turns. */
  p50Ms: number | null
  p95Ms: number | null
  p99Ms: number | null
}

export interface CallFigures {
  /** Null for the model calls that name no model. */
  name: string | null
  calls: number
  failedCalls: number
  /** Of the calls whose outcome is known. */
  failureRate: number | null
  p50Ms: number | null
  p95Ms: number | null
  /** The turns with such a call, and those of them that are flagged for any reason. */
  turns: number
  flaggedTurns: number
}

export interface Breakdown<Row> {
  rows: Row[]
  /** How many rows there would be without a limit. */
  total: number
}

export const NO_TURNS: Figures = {
  turns: 0,
  sessions: 0,
  flaggedTurns: 0,
  p50Ms: null,
  p95Ms: null,
  p99Ms: null,
  inputTokens: 0,
  outputTokens: 0,
  costUsd: 0,
  unpricedTokens: 0,
  uncountedCalls: 0,
}
