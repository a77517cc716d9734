import './issue.css'
import { useParams } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { IssueDetail } from '../../api/types.ts'
import { useIssue } from '../data/issues.ts'
import { describeWaste } from '../findings/waste.ts'
import { RuleLink } from '../rules/RuleLink.tsx'
import { formatCount } from '../ui/format.ts'
import { Page } from '../ui/Page.tsx'
import { Section } from '../ui/Section.tsx'
import { Stats } from '../ui/Stats.tsx'
import { Loaded } from '../ui/states.tsx'
import { Differences } from './Differences.tsx'
import { Examples } from './Examples.tsx'
import { IssueHeader } from './IssueHeader.tsx'
import { Trend } from './Trend.tsx'

export function IssueScreen(): ReactNode {
  const { issueId } = useParams({ from: '/issues/$issueId' })
  const query = useIssue(issueId)
  return (
    <Page narrow title={query.data?.issue.title ?? 'Issue'}>
      <Loaded query={query}>{(detail) => <Report key={issueId} detail={detail} />}</Loaded>
    </Page>
  )
}

function Report({ detail }: { detail: IssueDetail }): ReactNode {
  const { issue, recovery, trend, differences, examples, summary, advice } = detail
  return (
    <>
      <IssueHeader issue={issue} recovery={recovery} />
      <Stats
        stats={{
          Turns: formatCount(issue.turns),
          Sessions: formatCount(issue.sessions),
          Users: formatCount(issue.users),
          ...describeWaste(issue),
        }}
      />
      <Trend trend={trend} issue={issue} />
      <div className="side-by-side">
        <Differences differences={differences} />
        <Section title="What to do" actions={<RuleLink ruleId={issue.rule}>Tune the rule</RuleLink>}>
          <div>
            <h3>What {issue.rule} finds</h3>
            <p>{summary}</p>
          </div>
          {advice && (
            <div>
              <h3>Advice</h3>
              <p>{advice}</p>
            </div>
          )}
        </Section>
      </div>
      <Examples examples={examples} total={issue.findings} />
    </>
  )
}
