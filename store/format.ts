// How quantities read in findings, reports and alerts.

export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`
  if (ms < 9950) return `${(ms / 1000).toFixed(1)} s`
  if (ms < 600_000) return `${Math.round(ms / 1000)} s`
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} min` : `${(ms / 3_600_000).toFixed(1)} h`
}

export function formatUsd(usd: number): string {
  return `$${usd >= 0.1 || usd === 0 ? usd.toFixed(2) : Number(usd.toPrecision(2)).toLocaleString('en-US', { maximumFractionDigits: 10 })}`
}

export function formatCount(count: number, noun?: string): string {
  const number = Math.round(count).toLocaleString('en-US')
  return noun ? `${number} ${noun}${count === 1 ? '' : 's'}` : number
}

/** One line of at most `length` characters. */
export function excerpt(text: string, length = 80): string {
  const line = text
    .slice(0, length * 20)
    .replace(/\s+/g, ' ')
    .trim()
  return (line.length > length ? `${line.slice(0, length - 1)}…` : line).toWellFormed()
}

export function formatList(items: string[]): string {
  return new Intl.ListFormat('en-GB').format(items)
}
