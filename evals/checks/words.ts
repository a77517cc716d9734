import { excerpt, formatCount, formatDuration, formatUsd } from '../../store/format.ts'
import type { Check, CheckOf } from './check.ts'

export const LIMIT_FORMATS = {
  seconds: (value: number): string => (value < 1 ? formatDuration(value * 1000) : `${Number(value.toFixed(2))} s`),
  tokens: (value: number): string => formatCount(value, 'token'),
  usd: formatUsd,
  modelCalls: (value: number): string => formatCount(value, 'model call'),
  toolCalls: (value: number): string => formatCount(value, 'tool call'),
}

export function boundsOf({ min, max }: CheckOf<'tool'>): [number, number] {
  return [min ?? (max === undefined ? 1 : 0), max ?? Number.POSITIVE_INFINITY]
}

/** What passes the check. */
export function describeCheck(check: Check): string {
  return `${inWords(check)}${'scope' in check && check.scope === 'session' ? ', in the whole session' : ''}`
}

function inWords(check: Check): string {
  switch (check.type) {
    case 'rule':
      return check.rule ? `${check.rule} stays quiet` : `No finding of ${check.severity ?? 'medium'} severity or worse`
    case 'tool': {
      const [min, max] = boundsOf(check)
      const call = `${check.tool}${check.arguments ? `(${excerpt(JSON.stringify(check.arguments))})` : ''}`
      if (max === 0) return `${call} is not called`
      if (check.max === undefined) return `${call} is called${min > 1 ? ` at least ${min} times` : ''}`
      return `${call} is called ${min === max ? '' : min > 0 ? `${min} to ` : 'at most '}${formatCount(max, 'time')}`
    }
    case 'text': {
      const parts = (['contains', 'omits', 'matches'] as const).flatMap((verb) =>
        check[verb] === undefined ? [] : `${verb} "${excerpt(check[verb])}"`,
      )
      return `The answer ${parts.join(' and ')}`
    }
    case 'json':
      return `The answer is JSON${check.schema ? ' of the schema' : ''}`
    case 'limit': {
      const parts = Object.entries(LIMIT_FORMATS).flatMap(([key, format]) => {
        const most = check[key as keyof typeof LIMIT_FORMATS]
        return most === undefined ? [] : format(most)
      })
      return `At most ${parts.join(', ')}`
    }
    case 'judge':
      return `Judge: ${excerpt(check.rubric, 120)}`
  }
}
