import './replay-view.css'
import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { Conduct, Replay } from '../../api/types.ts'
import { Payload } from '../payload/Payload.tsx'
import { Badge, RuleBadge, type Tone } from '../ui/Badge.tsx'
import { Facts } from '../ui/Facts.tsx'
import { Fold } from '../ui/Fold.tsx'
import { formatCount, formatDuration, formatUsd } from '../ui/format.ts'
import { StepList } from './StepList.tsx'

const ENDINGS: Record<Replay['ended'], [label: string, Tone]> = {
  answered: ['answered', 'good'],
  diverged: ['diverged', 'medium'],
  unfinished: ['unfinished', 'high'],
  error: ['could not be tried', 'neutral'],
}

function EndingBadge({ ended }: Pick<Replay, 'ended'>): ReactNode {
  const [label, tone] = ENDINGS[ended]
  return <Badge tone={tone}>{label}</Badge>
}

/** One replay: how it ended, what it did, and what the rules made of that. */
export function ReplayView({ replay }: { replay: Replay }): ReactNode {
  const { ended, note, divergence, traceId, steps } = replay
  const diverged = steps.findLastIndex(
    (step) =>
      step.role === 'tool' &&
      step.tool === divergence?.tool &&
      JSON.stringify(step.arguments) === JSON.stringify(divergence.arguments),
  )
  return (
    <div className="replay-view">
      <div className="replay-ending">
        <EndingBadge ended={ended} />
        <bdi>{note}</bdi>
        {traceId && (
          <Link to="/turns/$turnId" params={{ turnId: traceId }} className="link">
            Open its trace
          </Link>
        )}
      </div>
      {(ended !== 'error' || steps.length > 0) && (
        <ConductView conduct={replay} highlight={diverged < 0 ? undefined : diverged} />
      )}
      {divergence && <Divergence {...divergence} />}
      {ended !== 'error' && replay.findings === null && (
        <p className="muted">
          No spans of its calls arrived, so the rules could not scan it. Have the agent continue the trace in{' '}
          <code>traceparent</code>, and send its spans to this server.
        </p>
      )}
      <Unchecked rules={Object.entries(replay.unchecked ?? {})} />
    </div>
  )
}

/** What an agent did, live or replayed. */
export function ConductView({ conduct, highlight }: { conduct: Conduct; highlight?: number | undefined }): ReactNode {
  const { durationMs, modelCalls, toolCalls, tokens, costUsd, findings, steps } = conduct
  return (
    <>
      <Facts
        facts={{
          Duration: formatDuration(durationMs),
          'Model calls': formatCount(modelCalls),
          'Tool calls': formatCount(toolCalls),
          Tokens: formatCount(tokens),
          Cost: formatUsd(costUsd),
        }}
      />
      {findings?.length === 0 && <p className="muted">No findings.</p>}
      {findings && findings.length > 0 && (
        <ul className="replay-list" aria-label="Findings">
          {findings.map(({ rule, severity, message }, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: the list never changes, and two findings may read alike
            <li key={index}>
              <RuleBadge rule={rule} severity={severity} /> <bdi>{message}</bdi>
            </li>
          ))}
        </ul>
      )}
      <StepList steps={steps} highlight={highlight} />
    </>
  )
}

function Divergence({ tool, arguments: given, nearest }: NonNullable<Replay['divergence']>): ReactNode {
  const textOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value))
  return (
    <div className="replay-divergence">
      <p>
        <strong>The point of divergence.</strong> The recording has no result for this call of <code>{tool}</code>
        {nearest === null && ', which the agent never used'}. None is made up, so the replay stops here. To see the
        rest, replay against your agent.
      </p>
      <Payload label="Called with" text={textOf(given)} />
      {nearest !== null && <Payload label="Nearest recorded call" text={textOf(nearest)} />}
    </div>
  )
}

function Unchecked({ rules }: { rules: [string, string][] }): ReactNode {
  if (rules.length === 0) return null
  return (
    <div>
      <Fold summary={<span className="muted">{formatCount(rules.length, 'rule')} could not tell</span>}>
        <ul className="replay-list">
          {rules.map(([rule, why]) => (
            <li key={rule}>
              <Badge>{rule}</Badge> <bdi>{why}</bdi>
            </li>
          ))}
        </ul>
      </Fold>
    </div>
  )
}
