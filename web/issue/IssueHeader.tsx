import type { ReactNode } from 'react'
import type { IssueDetail } from '../../api/types.ts'
import { ForAdmins } from '../access/me.tsx'
import { useSetIssueState } from '../data/issues.ts'
import { EvidenceLink } from '../findings/EvidenceLink.tsx'
import { ModelMark } from '../findings/ModelMark.tsx'
import { StateBadge } from '../issues/StateBadge.tsx'
import { RuleLink } from '../rule-parts/RuleLink.tsx'
import { SeverityBadge } from '../ui/Badge.tsx'
import { Facts } from '../ui/Facts.tsx'
import { formatTime } from '../ui/format.ts'
import { PageHeader } from '../ui/Page.tsx'
import { Failure } from '../ui/states.tsx'
import { Time } from '../ui/Time.tsx'
import { Trail } from '../ui/Trail.tsx'
import { IssueActions } from './IssueActions.tsx'

type IssueHeaderProps = Pick<IssueDetail, 'issue' | 'recovery' | 'examples'>

export function IssueHeader({ issue, recovery, examples }: IssueHeaderProps): ReactNode {
  const change = useSetIssueState(issue.issueId)
  return (
    <>
      <PageHeader
        title={issue.title}
        trail={<Trail to="/issues" list="Issues" item={issue.project} />}
        actions={
          <ForAdmins>
            <IssueActions issue={issue} change={change} />
          </ForAdmins>
        }
      >
        <div className="issue-facts">
          <SeverityBadge severity={issue.severity} />
          <StateBadge state={issue.state} />
          {issue.sampled && <ModelMark />}
          <Facts
            facts={{
              ...(issue.sampled ? { Kind: issue.rule } : { Rule: <RuleLink ruleId={issue.rule} /> }),
              'First seen': <Time ms={issue.firstSeen} />,
              'Last seen': <Time ms={issue.lastSeen} />,
            }}
          />
        </div>
      </PageHeader>
      <Failure error={change.error} />
      <StateNote issue={issue} recovery={recovery} examples={examples} />
    </>
  )
}

function StateNote({ issue: { state, resolvedAt, reason }, recovery, examples }: IssueHeaderProps): ReactNode {
  if (state === 'open') return null
  const resolved = `Resolved ${formatTime(resolvedAt ?? 0)}`
  const { tone, text } = {
    regressed: { tone: 'high', text: `${resolved}, but it came back in a turn that began after that.` },
    resolved: { tone: recovery?.convincing ? 'good' : 'accent', text: `${resolved}. ${recovery?.text ?? ''}` },
    muted: { tone: 'accent', text: 'Muted. It is still counted here, but flags no session and sends no alert.' },
  }[state]
  const relapse =
    state === 'regressed' && examples.find(({ startTime, mark }) => startTime > (resolvedAt ?? 0) && mark !== 'wrong')
  return (
    <p className="notice" data-tone={tone} role="status">
      {text} {relapse && <EvidenceLink to={relapse}>See such a turn</EvidenceLink>}
      {reason && (
        <span className="issue-reason">
          Reason: <bdi>{reason}</bdi>
        </span>
      )}
    </p>
  )
}
