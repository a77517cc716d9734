export interface Series<Point> {
  label: string
  /** Null is unknown, and leaves a gap. */
  value(point: Point): number | null
  /** A token such as `var(--high)`. By default, the next colour of the palette. */
  color?: string
}

const PALETTE_SIZE = 8

export function colorOf({ color }: { color?: string }, index: number): string {
  return color ?? `var(--series-${(index % PALETTE_SIZE) + 1})`
}

export function knownValue<Point>(series: Series<Point>, point: Point | undefined): number | null {
  const value = point === undefined ? null : series.value(point)
  return Number.isFinite(value) ? value : null
}

export function formatNumber(value: number): string {
  return value.toLocaleString('en-US', Math.abs(value) < 1 ? { maximumSignificantDigits: 4 } : {})
}

export function formatCompact(value: number): string {
  return value.toLocaleString('en-US', { notation: 'compact', maximumSignificantDigits: 3 })
}

export function formatShareTick(share: number): string {
  return share.toLocaleString('en-US', { style: 'percent', maximumSignificantDigits: 3 })
}

export function atLeast(figure: string, isPartial: boolean): string {
  return isPartial ? `≥ ${figure}` : figure
}
