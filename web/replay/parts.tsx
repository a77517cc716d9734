import './replay.css'
import { Link } from '@tanstack/react-router'
import { ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Case, SavedReplay } from '../../api/types.ts'
import { useReplayList } from '../data/replays.ts'
import { StepList } from '../evals/StepList.tsx'
import { usePageSearch } from '../search.ts'
import { Badge, type Tone } from '../ui/Badge.tsx'
import { Fold } from '../ui/Fold.tsx'
import { formatCount } from '../ui/format.ts'
import { Section } from '../ui/Section.tsx'
import { Time } from '../ui/Time.tsx'
import { describeTarget } from './words.ts'

// What the screen for a new replay and the one for its result share.

export function OriginTrail({ turnId, dataset }: Pick<SavedReplay, 'turnId' | 'dataset'>): ReactNode {
  const { project } = usePageSearch()
  return (
    <>
      {dataset ? (
        <Link to="/datasets/$name" params={{ name: dataset }} search={{ project }} className="link truncate">
          Dataset {dataset}
        </Link>
      ) : (
        <Link to="/turns/$turnId" params={{ turnId: turnId ?? '' }} search={{ project }} className="link truncate">
          Turn <span className="mono">{turnId}</span>
        </Link>
      )}
      <ChevronRight size={14} />
      <span>Replay</span>
    </>
  )
}

export function Request({ replayed: { history, input } }: { replayed: Case }): ReactNode {
  return (
    <div>
      {history.length > 0 && (
        <Fold summary={<span className="muted">{formatCount(history.length, 'earlier step')}</span>}>
          <StepList steps={history} />
        </Fold>
      )}
      <StepList steps={[{ role: 'user', text: input }]} />
    </div>
  )
}

const VERDICTS: Record<string, [label: string, Tone]> = {
  pass: ['pass', 'good'],
  fail: ['fail', 'high'],
  diverged: ['diverged', 'medium'],
  unknown: ['cannot tell', 'neutral'],
  running: ['running', 'accent'],
}

export function Verdict({ verdict }: { verdict: string }): ReactNode {
  const [label, tone] = VERDICTS[verdict] ?? [verdict, 'neutral']
  return <Badge tone={tone}>{label}</Badge>
}

export function OtherReplays({ caseId, besides }: { caseId: string; besides?: string }): ReactNode {
  const { project } = usePageSearch()
  const others = useReplayList().data?.replays.filter((one) => one.caseId === caseId && one.replayId !== besides)
  if (!others?.length) return null
  return (
    <Section title={besides ? 'Other replays of it' : 'Earlier replays of it'}>
      <ul className="rows">
        {others.map(({ replayId, outcome, state, target, startedAt }) => (
          <li key={replayId}>
            <Verdict verdict={outcome ?? state} />
            <Link to="/replays/$replayId" params={{ replayId }} search={{ project }} className="link">
              Against {describeTarget(target)}
            </Link>
            <span className="muted">
              <Time ms={startedAt} />
            </span>
          </li>
        ))}
      </ul>
    </Section>
  )
}
