import type { ReactNode } from 'react'
import { formatTime, UNKNOWN } from './format.ts'

export function Time({ ms }: { ms: number }): ReactNode {
  if (ms <= 0) return UNKNOWN
  const exact = new Date(ms).toISOString()
  return (
    <time dateTime={exact} title={exact}>
      {formatTime(ms)}
    </time>
  )
}
