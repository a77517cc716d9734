// Rounds as the server does in findings, so that one quantity never reads two ways on a page.

export const UNKNOWN = 'unknown'
/** Where there is nothing to measure, as opposed to a measure that is missing. */
export const NOTHING = '–'

export function formatDuration(ms: number | null): string {
  if (ms === null) return UNKNOWN
  if (ms > 0 && ms < 0.5) return '<1 ms'
  if (ms < 999.5) return `${Math.round(ms)} ms`
  if (ms < 9950) return `${(ms / 1000).toFixed(1)} s`
  if (ms < 600_000) return `${Math.round(ms / 1000)} s`
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} min` : `${(ms / 3_600_000).toFixed(1)} h`
}

export function formatUsd(usd: number | null): string {
  if (usd === null) return UNKNOWN
  const digits = usd >= 0.1 || usd === 0 ? { minimumFractionDigits: 2, maximumFractionDigits: 2 } : SMALL_SUM
  return `$${usd.toLocaleString('en-US', digits)}`
}

const SMALL_SUM = { minimumSignificantDigits: 2, maximumSignificantDigits: 2 }

export function formatCount(count: number | null, noun?: string): string {
  if (count === null) return UNKNOWN
  const number = Math.round(count).toLocaleString('en-US')
  return noun ? `${number} ${noun}${count === 1 ? '' : 's'}` : number
}

type Usage = { inputTokens: number | null; outputTokens: number | null }

export function totalTokens({ inputTokens, outputTokens }: Usage): number | null {
  return inputTokens === null && outputTokens === null ? null : (inputTokens ?? 0) + (outputTokens ?? 0)
}

export function formatTokens(usage: Usage): string {
  return formatCount(totalTokens(usage))
}

/** Never rounds some to none, or most to all. */
export function formatPercent(share: number): string {
  if (share > 0 && share < 0.01) return '<1%'
  return `${Math.min(share < 1 ? 99 : 100, Math.round(share * 100))}%`
}

/** A time of 0 is one that the sender left out. */
export function formatTime(ms: number): string {
  if (ms <= 0) return UNKNOWN
  const date = new Date(ms)
  const thisYear = date.getFullYear() === new Date().getFullYear()
  const detail = thisYear
    ? ({ hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const)
    : ({ year: 'numeric' } as const)
  return date.toLocaleString('en-US', { month: 'short', day: 'numeric', ...detail })
}

/** One line of at most `length` characters. */
export function excerpt(text: string, length: number): string {
  const line = text
    .slice(0, length * 20)
    .replace(/\s+/g, ' ')
    .trim()
  return (line.length > length ? `${line.slice(0, length - 1)}…` : line).toWellFormed()
}
