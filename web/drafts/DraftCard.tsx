import './drafts.css'
import { Link, useParams } from '@tanstack/react-router'
import { RotateCw } from 'lucide-react'
import type { ReactNode } from 'react'
import type { RuleDraft } from '../../api/types.ts'
import { ForAdmins } from '../access/me.tsx'
import { useRetestDraft } from '../data/investigator.ts'
import { ModelMark } from '../findings/ModelMark.tsx'
import { RuleLink } from '../rule-parts/RuleLink.tsx'
import { usePageSearch } from '../search.ts'
import { Badge, SeverityBadge } from '../ui/Badge.tsx'
import { Button } from '../ui/Button.tsx'
import { Facts } from '../ui/Facts.tsx'
import { Fold } from '../ui/Fold.tsx'
import { Failure } from '../ui/states.tsx'
import { Time } from '../ui/Time.tsx'
import { Decision } from './Decision.tsx'
import { DraftBacktest } from './DraftBacktest.tsx'
import { ModelText } from './ModelText.tsx'
import { OwnTraceLink } from './OwnTraceLink.tsx'
import { SqlBlock } from './SqlBlock.tsx'

interface DraftCardProps {
  draft: RuleDraft
  /** Gets the draft as it is once accepted or dismissed. */
  onDecided?: ((draft: RuleDraft) => void) | undefined
}

/** A rule that a model drafted, for a person to accept or dismiss. Once that is done, its details fold away. */
export function DraftCard({ draft, onDecided }: DraftCardProps): ReactNode {
  const { state, rule, model } = draft
  return (
    <section className="card section draft" aria-label={`Drafted rule: ${rule.title}`}>
      <header>
        <h2>
          Drafted rule: <bdi>{rule.title}</bdi>
        </h2>
        <span className="actions">
          <SeverityBadge severity={rule.severity} />
          <ModelMark model={model} />
        </span>
        {state === 'pending' && (
          <div>
            <Badge tone="accent">waits for you</Badge>
          </div>
        )}
      </header>
      <div className="section-body">
        {state === 'pending' ? (
          <>
            <Details draft={draft} />
            <ForAdmins>
              <Decision key={draft.draftId} draft={draft} onDecided={onDecided} />
            </ForAdmins>
          </>
        ) : (
          <>
            <Outcome draft={draft} />
            <Fold summary="The draft and its backtest">
              <Details draft={draft} />
            </Fold>
          </>
        )}
      </div>
    </section>
  )
}

function Outcome({ draft: { state, rule, reason, project } }: { draft: RuleDraft }): ReactNode {
  if (state === 'accepted') {
    return (
      <p role="status">
        <Badge tone="good">accepted</Badge> The rule <RuleLink ruleId={rule.id} /> checks every turn of{' '}
        <bdi>{project}</bdi> with no model call.
      </p>
    )
  }
  return (
    <p role="status">
      <Badge>dismissed</Badge> {reason ? <bdi>{reason}</bdi> : <span className="muted">No reason was given.</span>}
    </p>
  )
}

function Details({ draft }: { draft: RuleDraft }): ReactNode {
  const { draftId, state, rule, note, backtest } = draft
  const retest = useRetestDraft(draftId)
  return (
    <div className="draft-details">
      <div>
        <Origin draft={draft} />
        {note && <ModelText text={note} />}
        <SqlBlock sql={rule.sql} />
        {rule.advice && (
          <div>
            <h3>Advice</h3>
            <p dir="auto">{rule.advice}</p>
          </div>
        )}
      </div>
      <div>
        <div className="draft-tested">
          <h3>
            Backtest by code, <Time ms={backtest.testedAt} />
          </h3>
          {state === 'pending' && (
            <Button
              forAdmins
              variant="quiet"
              aria-busy={retest.isPending}
              onClick={() => retest.isPending || retest.mutate()}
            >
              <RotateCw size={14} />
              {retest.isPending ? 'Testing…' : 'Test again'}
            </Button>
          )}
        </div>
        <Failure error={retest.error} />
        <DraftBacktest backtest={backtest} />
      </div>
    </div>
  )
}

function Origin({ draft: { project, issueId, draftedAt, traceId } }: { draft: RuleDraft }): ReactNode {
  const search = { project: usePageSearch().project }
  const isOnIssue = useParams({ strict: false }).issueId === issueId
  const issue = (
    <Link to="/issues/$issueId" params={{ issueId }} search={search} className="link">
      an issue in <bdi>{project}</bdi>
    </Link>
  )
  return (
    <Facts
      facts={{
        For: isOnIssue ? null : issue,
        Drafted: <Time ms={draftedAt} />,
        Trace: traceId && <OwnTraceLink traceId={traceId}>{traceId.slice(0, 8)}</OwnTraceLink>,
      }}
    />
  )
}
