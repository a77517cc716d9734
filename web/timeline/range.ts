import type { Timed, Turn } from '../data/types.ts'

/** The stretch of time that is drawn. */
export interface Range {
  startTime: number
  durationMs: number
}

export function rangeOf({ startTime, durationMs }: Turn, zoom: string | undefined): Range {
  const [from = 0, to = 0] = zoom?.split('-').map(Number) ?? []
  return to > from && Number.isFinite(to)
    ? { startTime: startTime + from, durationMs: to - from }
    : { startTime, durationMs: durationMs || 1 }
}

export function zoomOf(turn: Turn, from: number, to: number): string {
  return [from, to].map((time) => Number(Math.max(0, time - turn.startTime).toFixed(3))).join('-')
}

export function endOf({ startTime, durationMs }: Timed): number {
  return startTime + (durationMs ?? 0)
}

/** Round offsets from `origin` that lie in the range, each with its place from 0 to 1. */
export function ticksOf(range: Range, origin: number): { label: string; at: number }[] {
  const [unit, name] =
    range.durationMs >= 600_000 ? [60_000, 'min'] : endOf(range) - origin >= 2000 ? [1000, 's'] : [1, 'ms']
  const [from, length] = [(range.startTime - origin) / unit, range.durationMs / unit]
  const power = 10 ** Math.floor(Math.log10(length / 5))
  const step = power * ([1, 2, 5].find((factor) => factor * power * 5 >= length) ?? 10)
  return Array.from({ length: 6 }, (_, index) => (Math.ceil(from / step) + index) * step)
    .map((value) => ({
      label: `${value.toLocaleString('en-US', { maximumFractionDigits: 6 })} ${name}`,
      at: (value - from) / length,
    }))
    .filter(({ at }) => at < 0.94)
}
