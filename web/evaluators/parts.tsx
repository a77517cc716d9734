import './evaluators.css'
import { Check, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Agreement, Evaluator, Score } from '../data/evaluators.ts'
import { OwnTraceLink } from '../drafts/OwnTraceLink.tsx'
import { Badge, type Tone } from '../ui/Badge.tsx'

const STANDINGS: Record<Agreement['standing'], [Tone, string]> = {
  'not-aligned-yet': ['medium', 'Not aligned yet'],
  disagrees: ['high', 'Disagrees with people'],
  aligned: ['good', 'Aligned'],
}

export function StandingBadge({ standing }: Pick<Agreement, 'standing'>): ReactNode {
  const [tone, words] = STANDINGS[standing]
  return <Badge tone={tone}>{words}</Badge>
}

const VERDICTS: Record<Score['verdict'], [Tone, ReactNode]> = {
  pass: ['good', <Check key="" size={12} />],
  fail: ['high', <X key="" size={12} />],
  unknown: ['neutral', null],
  error: ['medium', null],
}

export function ScoreBadge({ verdict, by }: { verdict: Score['verdict']; by?: string }): ReactNode {
  const [tone, icon] = VERDICTS[verdict]
  return (
    <Badge tone={tone}>
      {icon}
      {by ? `${by}: ${verdict}` : verdict}
    </Badge>
  )
}

export function verdictOf({ good }: { good: boolean }): Score['verdict'] {
  return good ? 'pass' : 'fail'
}

export function Reason({ score }: { score: Pick<Score, 'reason' | 'judgeTraceId'> }): ReactNode {
  return (
    <>
      <bdi>{score.reason}</bdi>{' '}
      {score.judgeTraceId && <OwnTraceLink traceId={score.judgeTraceId}>Its trace</OwnTraceLink>}
    </>
  )
}

export function Definition({ version: { check, label } }: { version: Evaluator['shown'] }): ReactNode {
  if (check.type !== 'judge') return <p>{label}</p>
  return (
    <>
      <p className="evaluator-prose" dir="auto">
        {check.rubric}
      </p>
      {check.examples?.map((example) => (
        <p key={example.situation} className="evaluator-example">
          <ScoreBadge by="Example" verdict={verdictOf(example)} /> <bdi>{example.situation}</bdi>{' '}
          <bdi className="muted">{example.why}</bdi>
        </p>
      ))}
    </>
  )
}
