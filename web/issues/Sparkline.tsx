import type { ReactNode } from 'react'
import type { IssueList } from '../../api/types.ts'
import type { Tone } from '../ui/Badge.tsx'
import { formatCount } from '../ui/format.ts'

type Trend = IssueList['issues'][number]['trend']

const [WIDTH, HEIGHT] = [112, 24]
const DIRECTIONS: Record<Trend['direction'], { words: string; tone?: Tone }> = {
  new: { words: 'New', tone: 'accent' },
  rising: { words: 'Rising', tone: 'high' },
  falling: { words: 'Falling', tone: 'good' },
  unclear: { words: 'No clear change' },
  quiet: { words: 'Quiet' },
}

/** Plain SVG, so that the home page loads no chart library. Each has a height scale of its own. */
export function Sparkline({ trend: { affected, direction }, sampled }: { trend: Trend; sampled: boolean }): ReactNode {
  const { words, tone } = DIRECTIONS[direction]
  const turns = affected.reduce((sum, count) => sum + count, 0)
  // A lone turn should not look like a spike.
  const peak = Math.max(3, ...affected)
  const step = WIDTH / affected.length
  const bars = affected.map((count, index) => {
    const height = Math.max(2, (count / peak) * HEIGHT)
    return count > 0 ? `M${index * step} ${HEIGHT}v${-height}h${step * 0.75}v${height}z` : ''
  })
  const label = `${words}: ${formatCount(turns, 'turn')}${sampled ? ' of those that a model read' : ''}`
  return (
    <span className="sparkline" data-tone={tone} role="img" aria-label={label} title={sampled ? label : undefined}>
      <svg width={WIDTH} height={HEIGHT} aria-hidden="true">
        <rect className="sparkline-base" y={HEIGHT - 1} width={WIDTH} height={1} />
        <path d={bars.join('')} />
      </svg>
      {direction !== 'unclear' && words}
    </span>
  )
}
