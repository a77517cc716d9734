import type { ReactNode } from 'react'
import type { BarShapeProps, DotItemDotProps } from 'recharts'

const MAX_WIDTH = 56

/** At least a pixel wide, and not a slab when it stands alone. A stub tells a known 0 from a gap. */
export function Column({ x, y, width, height, value, fill, payload }: BarShapeProps): ReactNode {
  const shown = Math.max(1, Math.min(width, MAX_WIDTH))
  const across = { x: x + (width - shown) / 2, width: shown }
  if (value === 0) return <rect {...across} y={y - 1} height={1.5} fill="var(--border-strong)" />
  return height ? (
    <rect
      {...across}
      y={Math.min(y, y + height)}
      height={Math.abs(height)}
      rx={1}
      fill={fill}
      opacity={payload.isPartial ? 0.45 : 1}
    />
  ) : null
}

/** A value between two gaps is part of no line, and would not show. */
export function LoneDot({ cx, cy, index, points, stroke }: DotItemDotProps): ReactNode {
  const isKnown = (at: number): boolean => typeof points[at]?.y === 'number'
  return isKnown(index) && !isKnown(index - 1) && !isKnown(index + 1) && <circle cx={cx} cy={cy} r={2} fill={stroke} />
}
