import { type Gap, type GapCount, MIN_BASELINE_SAMPLES } from '../store/history.ts'
import type { Edition } from './rulebook.ts'

/** Something that a project's telemetry lacks, so that having no findings there says little. */
export interface CoverageGap extends Omit<GapCount, 'dialect'> {
  /** Such as "82% of tool calls carry no arguments". */
  problem: string
  remedy: string
  /** The rules that could not check, or not fully. Empty when it concerns them all. */
  rules: string[]
}

export type RemedyFor = (gap: Gap, dialect: string | null) => string | undefined

const PROBLEMS: Record<Gap, string> = {
  dialect: 'traces have no agent, model or tool span, and are not checked',
  spans: 'traces have log records of model calls but no spans, and are not checked',
  'tool-calls': 'turns asked for tools, but neither spans nor messages say which',
  arguments: 'tool calls carry no arguments',
  results: 'tool calls carry no result',
  'tool-spans': 'tool calls have no span, and so no duration',
  'tool-definitions': 'turns with tool calls do not say which tools the model was offered',
  questions: 'turns do not say what the user asked',
  answers: 'turns carry no answer',
  'finish-reasons': 'model calls carry no finish reason',
  tokens: 'model calls carry no token counts',
  'cache-tokens': 'model calls do not say how many tokens came from the cache',
  prices: 'model calls have no known price',
  roots: 'turns have no root span, and are checked in full only once they have gone quiet',
  attributes: 'turns lost attributes to a limit of the SDK',
  history: 'turns are of an agent with too few turns for a baseline',
}

/** A few calls without a value are normal, and not worth a warning. */
const MIN_SHARE = 0.05

export function describeCoverage(
  counts: GapCount[],
  { entries, resolve }: Edition,
  remedyFor: RemedyFor,
): CoverageGap[] {
  return counts.flatMap(({ dialect, ...count }) => {
    const { project, gap, missing, total } = count
    const needing = entries.map(({ rule }) => rule).filter((rule) => rule.needs?.includes(gap))
    const rules = needing.filter((rule) => resolve(rule, { project }).enabled).map((rule) => rule.id)
    if (missing < total * MIN_SHARE || missing === 0 || (needing.length > 0 && rules.length === 0)) return []
    const percent = missing === total ? 100 : Math.min(99, Math.round((missing / total) * 100))
    const remedy =
      gap === 'history'
        ? `until there are ${MIN_BASELINE_SAMPLES} healthy ones, only the fixed limits apply`
        : remedyFor(gap, dialect)
    return { ...count, problem: `${percent}% of ${PROBLEMS[gap]}`, remedy: remedy ?? '', rules }
  })
}
