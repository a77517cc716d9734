import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { type Dataset, useCollect } from '../data/datasets.ts'
import { usePageSearch } from '../search.ts'
import { Button } from '../ui/Button.tsx'
import { formatCount, formatTime } from '../ui/format.ts'
import { Section } from '../ui/Section.tsx'
import { Failure } from '../ui/states.tsx'

const MORE = 100

export function Collecting({ dataset: { name, collecting } }: { dataset: Dataset }): ReactNode {
  if (collecting.length === 0) return null
  return (
    <Section title="Collecting" note="New turns of these issues are added as they end">
      <ul className="rows">
        {collecting.map((issue) => (
          <Row key={issue.issueId} name={name} issue={issue} />
        ))}
      </ul>
    </Section>
  )
}

function Row({ name, issue }: { name: string; issue: Dataset['collecting'][number] }): ReactNode {
  const { issueId, title, since, added, max, problem } = issue
  const { project } = usePageSearch()
  const collect = useCollect(name, issueId)
  const isFull = added >= max
  return (
    <li>
      <div className="row-main">
        <Link to="/issues/$issueId" params={{ issueId }} search={{ project }} className="link">
          <bdi>{title}</bdi>
        </Link>
        <span className="muted">
          {formatCount(added)} of up to {formatCount(max, 'case')}, from turns after {formatTime(since)}.
          {isFull && ' It has stopped at that cap.'}
          {problem && ` It has stopped: ${problem}.`}
        </span>
        <Failure error={collect.error} />
      </div>
      {(isFull || problem) && (
        <Button disabled={collect.isPending} onClick={() => collect.mutate({ max: isFull ? added + MORE : max })}>
          {isFull ? `Collect ${MORE} more` : 'Go on'}
        </Button>
      )}
      <Button disabled={collect.isPending} onClick={() => collect.mutate(null)}>
        Stop collecting
      </Button>
    </li>
  )
}
