import type { Timed } from '../data/types.ts'
import { endOf, type Range } from './range.ts'

export const WIDTH = 1000
const LEAST_WIDTH = 2
/** More bars than this could not be told apart. */
const SLOTS = 250
const LEAST_HEIGHT = 0.12

type Bar = [left: number, right: number]

/** An SVG path, `WIDTH` wide and 1 high. Where there are too many bars, its height shows how much of the time they fill. */
export function barsOf(parts: Timed[], range: Range): string {
  const xOf = (time: number): number => ((time - range.startTime) / range.durationMs) * WIDTH
  const bars = parts
    .filter(({ startTime }) => startTime > 0)
    .map((part): Bar => [xOf(part.startTime), xOf(endOf(part))])
    .filter(([left, right]) => right >= 0 && left <= WIDTH + 0.01)
  return bars.length > SLOTS ? densityOf(bars) : bars.map((bar) => rectangle(visible(bar), 1)).join('')
}

function visible([from, to]: Bar): Bar {
  const left = Math.min(Math.max(0, from), WIDTH - LEAST_WIDTH)
  return [left, Math.min(WIDTH, Math.max(to, left + LEAST_WIDTH))]
}

function densityOf(bars: Bar[]): string {
  const width = WIDTH / SLOTS
  const filled = new Map<number, number>()
  for (const [left, right] of bars) {
    for (let slot = Math.max(0, Math.floor(left / width)); slot < SLOTS && slot * width <= right; slot++) {
      filled.set(slot, (filled.get(slot) ?? 0) + Math.min(right, (slot + 1) * width) - Math.max(left, slot * width))
    }
  }
  return [...filled]
    .map(([slot, fill]) =>
      rectangle([slot * width, (slot + 1) * width], Math.min(1, Math.max(LEAST_HEIGHT, fill / width))),
    )
    .join('')
}

function rectangle([left, right]: Bar, height: number): string {
  return `M${left.toFixed(1)} ${Number((1 - height).toFixed(2))}H${right.toFixed(1)}V1H${left.toFixed(1)}z`
}
