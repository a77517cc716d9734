import type { z } from 'zod'
import type { Severity } from '../store/finding.ts'
import type { Gap, Measure, Sample } from '../store/history.ts'
import type { Turn } from '../store/turn.ts'
import type { Waste } from './waste.ts'

/** A deterministic check of one turn. Late spans or new settings only mean that it runs again. */
export interface Rule<Shape extends z.ZodRawShape = z.ZodRawShape> {
  id: string
  /** What it finds, and what to do about that. */
  summary: string
  advice: string
  /** Unless a detection or the user says otherwise. */
  severity: Severity
  enabled?: boolean
  /** What it cannot do without. Where telemetry lacks one of these, coverage says so. */
  needs?: Gap[]
  /** Its findings in an open turn are going on right now, and worth an alert of their own. */
  runaway?: boolean
  /** Most rules need the turn's end, and wait until it has closed. */
  judgesOpenTurns?: boolean
  /** Each has a default and a description. */
  options: Shape
  check(turn: Turn, context: RuleContext<Shape>): Iterable<Detection> | AsyncIterable<Detection>
}

/** What settings can be narrowed to, within a project. The agent is the turn's unless it is given. */
export interface Target {
  agent?: string | null
  tool?: string | null
}

export type OptionsOf<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>

export interface RuleContext<Shape extends z.ZodRawShape = z.ZodRawShape> {
  options(target?: Target): OptionsOf<Shape>
  /** From the latest healthy turns of the project that began before this one, oldest first. */
  recent(measure: Measure, name: string | null): Promise<Sample[]>
  /** For rules that share out one analysis between them. */
  optionsOf<Other extends z.ZodRawShape>(
    rule: Pick<Rule<Other>, 'id' | 'options'>,
    target?: Target,
  ): OptionsOf<Other> & { enabled: boolean }
}

export interface Detection extends Target {
  /** What makes findings one issue, besides project and rule. It names the cause, so never arguments or ids. */
  groupBy: string[]
  /** The issue that it joins, instead of the one that `groupBy` makes. */
  issueId?: string | undefined
  /** The issue in a plain sentence: true of every finding with the same `groupBy`. */
  title: string
  /** Tells it from the rule's other detections in the turn, and must not change as the turn grows. */
  key?: string
  message: string
  severity?: Severity
  /** The calls that it is about. Their spans are its evidence, unless `spanIds` says otherwise. */
  calls?: { callId: string; spanId: string }[]
  spanIds?: string[]
  waste?: Waste[]
}

export function defineRule<Shape extends z.ZodRawShape>(rule: Rule<Shape>): Rule<Shape> {
  return rule
}
