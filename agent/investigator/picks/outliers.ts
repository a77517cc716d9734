import type { TurnFeatures } from '../../../store/features.ts'
import { formatCount, formatUsd } from '../../../store/format.ts'
import { tokensOf } from '../../../store/turn.ts'
import { eachGroup, type Suggestion } from './suggestion.ts'
import { FAR, timesOver, usualOf } from './usual.ts'

interface Measure {
  of(turn: TurnFeatures): number | null
  says: string
  format(value: number): string
  /** A smaller difference from the usual means nothing, whatever the ratio. */
  least: number
  alsoLow?: boolean
}

const MEASURES: Measure[] = [
  {
    of: (turn) => turn.modelCalls + turn.toolCalls,
    says: 'It took',
    format: (steps) => formatCount(steps, 'step'),
    least: 5,
  },
  {
    of: (turn) => tokensOf({ ...turn, cachedInputTokens: null, cacheWriteTokens: null }),
    says: 'It used',
    format: (tokens) => formatCount(tokens, 'token'),
    least: 500,
  },
  { of: (turn) => turn.costUsd, says: 'It cost', format: formatUsd, least: 0.001 },
  {
    of: (turn) => turn.answerLength,
    says: 'Its answer has',
    format: (length) => formatCount(length, 'character'),
    least: 100,
    alsoLow: true,
  },
]
const LEAST_RATIO = 2.5

export function outliers(turns: TurnFeatures[]): Suggestion[] {
  return eachGroup(turns, 'agent', (ofAgent) => MEASURES.flatMap((measure) => farOut(ofAgent, measure)))
}

function farOut(turns: TurnFeatures[], { of, says, format, least, alsoLow }: Measure): Suggestion[] {
  const usual = usualOf(turns.filter((turn) => !turn.flagged).map(of))
  if (!usual) return []
  const { median } = usual
  return turns.flatMap((turn): Suggestion[] => {
    const value = of(turn)
    if (!value || Math.abs(value - median) < least || (value < median && !alsoLow)) return []
    const strength = Math.abs(usual.distance(value))
    if (strength < FAR || Math.max(value / median, median / value) < LEAST_RATIO) return []
    const against = value > median ? timesOver(value, median) : 'against'
    const why = `${says} ${format(value)}, ${against} the agent's usual ${format(median)}`
    return [{ turn, picked: 'outlier', why, strength }]
  })
}
