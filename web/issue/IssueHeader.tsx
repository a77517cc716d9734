import type { ReactNode } from 'react'
import type { IssueDetail } from '../../api/types.ts'
import { ForAdmins } from '../access/me.tsx'
import { useSetIssueState } from '../data/issues.ts'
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

type IssueHeaderProps = Pick<IssueDetail, 'issue' | 'recovery'>

export function IssueHeader({ issue, recovery }: IssueHeaderProps): ReactNode {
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
      <StateNote issue={issue} recovery={recovery} />
    </>
  )
}

function StateNote({ issue: { state, resolvedAt, reason }, recovery }: IssueHeaderProps): ReactNode {
  if (state === 'open') return null
  const resolved = `Resolved ${formatTime(resolvedAt ?? 0)}`
  const { tone, text } = {
    regressed: { tone: 'high', text: `${resolved}, but it came back in a turn that began after that.` },
    resolved: { tone: recovery?.convincing ? 'good' : 'accent', text: `${resolved}. ${recovery?.text ?? ''}` },
    muted: { tone: 'accent', text: 'Muted. It is still counted here, but flags no session and sends no alert.' },
  }[state]
  return (
    <p className="notice" data-tone={tone} role="status">
      {text}
      {reason && (
        <span className="issue-reason">
          Reason: <bdi>{reason}</bdi>
        </span>
      )}
    </p>
  )
}
