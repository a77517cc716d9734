import type { ReactNode } from 'react'
import type { BarShapeProps, DotItemDotProps } from 'recharts'

const MAX_WIDTH = 56

/** At least a pixel wide, however close two times are, and not a slab when it stands alone. */
export function Column({ x, y, width, height, fill }: BarShapeProps): ReactNode {
  if (!height) return null
  const shown = Math.max(1, Math.min(width, MAX_WIDTH))
  return (
    <rect
      x={x + (width - shown) / 2}
      y={Math.min(y, y + height)}
      width={shown}
      height={Math.abs(height)}
      rx={1}
      fill={fill}
    />
  )
}

/** A value between two gaps is part of no line, and would not show. */
export function LoneDot({ cx, cy, index, points, stroke }: DotItemDotProps): ReactNode {
  const isKnown = (at: number): boolean => typeof points[at]?.y === 'number'
  return isKnown(index) && !isKnown(index - 1) && !isKnown(index + 1) && <circle cx={cx} cy={cy} r={2} fill={stroke} />
}
