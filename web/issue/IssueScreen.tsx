import './issue.css'
import { Link, Navigate, useParams } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { IssueDetail } from '../../api/types.ts'
import { useIssue, useIssuesById } from '../data/issues.ts'
import { ModelMark } from '../findings/ModelMark.tsx'
import { describeWaste } from '../findings/waste.ts'
import { formatFound, formatTurns } from '../issues/estimate.ts'
import { Investigation } from '../report/Investigation.tsx'
import { RuleLink } from '../rule-parts/RuleLink.tsx'
import { usePageSearch } from '../search.ts'
import { formatCount } from '../ui/format.ts'
import { Page } from '../ui/Page.tsx'
import { Section } from '../ui/Section.tsx'
import { Stats } from '../ui/Stats.tsx'
import { Loaded } from '../ui/states.tsx'
import { Differences } from './Differences.tsx'
import { Examples } from './Examples.tsx'
import { IssueHeader } from './IssueHeader.tsx'
import { Proof } from './Proof.tsx'
import { Trend } from './Trend.tsx'

const SAMPLED =
  'A model saw it in turns that it read, and can be wrong. Check the examples, and mark each right or wrong.'

export function IssueScreen(): ReactNode {
  const { issueId } = useParams({ from: '/issues/$issueId' })
  const query = useIssue(issueId)
  const { project } = usePageSearch()
  // The terminal shows only the start of an id.
  const [only, other] = useIssuesById(undefined, query.isError ? [issueId] : []).data?.issues ?? []
  if (only && !other && only.issueId !== issueId)
    return <Navigate to="/issues/$issueId" params={{ issueId: only.issueId }} search={{ project }} replace />
  return (
    <Page title={query.data?.issue.title ?? 'Issue'}>
      <Loaded query={query}>{(detail) => <IssueView key={issueId} detail={detail} />}</Loaded>
    </Page>
  )
}

function IssueView({ detail }: { detail: IssueDetail }): ReactNode {
  const { issue, recovery, trend, differences, examples, summary, advice } = detail
  const { project } = usePageSearch()
  return (
    <>
      <IssueHeader issue={issue} recovery={recovery} examples={examples} />
      <Proof examples={examples} />
      <Stats
        stats={{
          Turns: formatTurns(issue),
          Sessions: (
            <Link
              to="/sessions"
              search={{ project, issue: issue.issueId }}
              className="link"
              title="Show the affected sessions"
            >
              {formatFound(issue, issue.sessions)}
            </Link>
          ),
          Users: formatFound(issue, issue.users),
          ...describeWaste(issue),
        }}
      />
      <Sample issue={issue} />
      <Investigation issue={issue} />
      <div className="issue-layout">
        <div className="issue-body">
          <Trend trend={trend} issue={issue} />
          <div className="issue-aside">
            <Section
              title="What to do"
              actions={!issue.sampled && <RuleLink ruleId={issue.rule}>Tune the rule</RuleLink>}
            >
              <div>
                <h3>{issue.sampled ? 'How it was found' : `What ${issue.rule} finds`}</h3>
                <p>{issue.sampled ? SAMPLED : summary}</p>
              </div>
              {advice && (
                <div>
                  <h3>Advice</h3>
                  <p>{advice}</p>
                </div>
              )}
            </Section>
            <Differences differences={differences} />
          </div>
          <Examples examples={examples} issue={issue} />
        </div>
      </div>
    </>
  )
}

/** Says how far the counts rest on a model. */
function Sample({ issue: { estimate, modelTurns, turns } }: Pick<IssueDetail, 'issue'>): ReactNode {
  if (modelTurns === 0) return null
  return (
    <p className="issue-sample">
      <ModelMark />
      {estimate?.text ?? `Only a model found it in ${formatCount(modelTurns)} of these ${formatCount(turns, 'turn')}.`}
    </p>
  )
}
