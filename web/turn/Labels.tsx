import './labels.css'
import { ThumbsDown, ThumbsUp } from 'lucide-react'
import type { ReactNode } from 'react'
import type { TurnDetail } from '../../api/types.ts'
import { Badge } from '../ui/Badge.tsx'
import { Time } from '../ui/Time.tsx'

/** What people made of a turn. */
export function Labels({ labels }: Pick<TurnDetail, 'labels'>): ReactNode {
  if (labels.length === 0) return null
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: long notes scroll, also by keyboard
    <ul className="labels" aria-label="Labels" tabIndex={0}>
      {labels.map(({ name, author, good, note, labelledAt }) => (
        <li key={`${name} ${author}`}>
          <Badge tone={good ? 'good' : 'high'}>
            {good ? <ThumbsUp size={12} /> : <ThumbsDown size={12} />}
            {good ? name : `not ${name}`}
          </Badge>{' '}
          {note && <bdi>{note}</bdi>}{' '}
          <span className="muted">
            Labelled by <bdi>{author}</bdi>, <Time ms={labelledAt} />
          </span>
        </li>
      ))}
    </ul>
  )
}
