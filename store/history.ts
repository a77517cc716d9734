import type { FeatureQuery, TurnFeatures } from './features.ts'
import type { Finding, Mark } from './finding.ts'
import type { Transcript } from './transcript.ts'

/** What earlier turns can tell: how long things usually take, and what the telemetry tends to lack. */
export interface History {
  /** Values of closed turns without failed calls, oldest first: the latest before `from`, and those up to `to`. */
  samples(query: SampleQuery): Promise<Sample[]>
  /** The ids of the latest closed turns, newest first. */
  latestTurns(limit: number, project?: string): Promise<string[]>
  /** How much there is to read for each of these turns, in their order. */
  sizes(turnIds: string[]): Promise<TurnSize[]>
  /** Those of rules. */
  findingsIn(turnIds: string[]): Promise<StoredFinding[]>
  /** By finding id. It has the marks of findings that no rule makes any more, too. */
  marksIn(turnIds: string[]): Promise<Map<string, Mark>>
  /** The agents and tools in the last week of traffic, the busiest first. */
  names(project?: string): Promise<{ agents: string[]; tools: string[] }>
  /** Over each project's last `days` of traffic, or all of it. */
  gaps(query: { project?: string | undefined; days?: number | undefined }): Promise<GapCount[]>
  /** Of the closed and scanned agent turns that arrived last, in the order in which they began. */
  features(query: FeatureQuery): Promise<TurnFeatures[]>
  transcript(turnId: string): Promise<Transcript | null>
}

export interface TurnSize {
  turnId: string
  spans: number
  characters: number
}

export type StoredFinding = Pick<Finding, 'turnId' | 'findingId' | 'rule' | 'severity' | 'message' | 'spanIds'>

/** The name that goes with each: an agent's, an agent's, a tool's, a prompt's id. */
export type Measure = 'turn-ms' | 'turn-usd' | 'tool-ms' | 'cached-tokens'

export interface SampleQuery {
  project: string
  measure: Measure
  name: string | null
  from: number
  to: number
}

export interface Sample {
  turnId: string
  startTime: number
  value: number
  /** Its turn has a rule's finding of medium or high severity. */
  flagged: boolean
}

export const GAPS = [
  'dialect',
  'spans',
  'tool-calls',
  'arguments',
  'results',
  'tool-spans',
  'tool-definitions',
  'questions',
  'answers',
  'finish-reasons',
  'tokens',
  'cache-tokens',
  'prices',
  'roots',
  'attributes',
  'history',
] as const
/** Something that telemetry can lack, and that some rule needs. */
export type Gap = (typeof GAPS)[number]

export interface GapCount {
  project: string
  gap: Gap
  missing: number
  total: number
  /** The convention that most of what is missing was written in. */
  dialect: string | null
}

/** Fewer healthy turns than this make no baseline. */
export const MIN_BASELINE_SAMPLES = 20

/** Of agents, and of tools. */
export const MAX_NAMES = 200
