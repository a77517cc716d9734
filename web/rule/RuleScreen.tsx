import { Link, useParams } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { RuleInfo } from '../../api/types.ts'
import { ForAdmins } from '../access/me.tsx'
import { useRules } from '../data/rules.ts'
import { CoverageSummary } from '../rule-parts/Coverage.tsx'
import { Precision } from '../rule-parts/Precision.tsx'
import { RescanProgress } from '../rule-parts/RescanProgress.tsx'
import { RuleSwitch } from '../rule-parts/RuleSwitch.tsx'
import { usePageSearch } from '../search.ts'
import { SeverityBadge } from '../ui/Badge.tsx'
import { Facts } from '../ui/Facts.tsx'
import { formatCount } from '../ui/format.ts'
import { Page, PageHeader } from '../ui/Page.tsx'
import { Section } from '../ui/Section.tsx'
import { EmptyState, Loaded, Problem, WayBack } from '../ui/states.tsx'
import { Trail } from '../ui/Trail.tsx'
import { Definition } from './Definition.tsx'
import { Tuner } from './Tuner.tsx'

const SOURCES: Record<RuleInfo['source'], string> = { builtin: 'Built in', file: 'From a file', saved: 'Your own' }

export function RuleScreen(): ReactNode {
  const { ruleId } = useParams({ from: '/rules/$ruleId' })
  const query = useRules(usePageSearch().project)
  return (
    <Page title={`Rule ${ruleId}`}>
      <Loaded query={query}>
        {({ rules, rescan }) => {
          const rule = rules.find(({ id }) => id === ruleId)
          return (
            <>
              {rule ? (
                <Rule key={ruleId} rule={rule} rescanning={rescan !== null} />
              ) : (
                <EmptyState title="No such rule">
                  <WayBack />
                </EmptyState>
              )}
              <RescanProgress rescan={rescan} />
            </>
          )
        }}
      </Loaded>
    </Page>
  )
}

function Rule({ rule, rescanning }: { rule: RuleInfo; rescanning: boolean }): ReactNode {
  const { id, source, severity, findings, failure, summary, advice, custom } = rule
  const { project } = usePageSearch()
  const actions = (
    <div className="actions">
      <RuleSwitch rule={rule} />
      <Link to="/sessions" search={{ project, rule: id }} className="button">
        Show its sessions
      </Link>
    </div>
  )
  return (
    <>
      <PageHeader
        title={id}
        trail={<Trail to="/rules" list="Rules" item={custom?.issue ? 'Drafted' : SOURCES[source]} />}
        actions={actions}
      >
        <Facts
          facts={{
            Severity: <SeverityBadge severity={severity} />,
            Findings: formatCount(findings),
            Precision: <Precision rule={rule} />,
          }}
        />
      </PageHeader>
      {failure && <Problem error={`This rule failed: ${failure.error}`} hint={failure.hint} />}
      <div className="rule-about">
        <Section title="What it finds">
          <p>{summary}</p>
          {custom?.issue && <DraftedFor {...custom.issue} />}
          {advice && (
            <div>
              <h3>Advice</h3>
              <p>{advice}</p>
            </div>
          )}
        </Section>
        <CoverageSummary rule={rule} />
      </div>
      {custom && <Definition custom={custom} />}
      <ForAdmins>
        <Tuner rule={rule} rescanning={rescanning} />
      </ForAdmins>
    </>
  )
}

function DraftedFor({ project, issueId }: { project: string; issueId: string }): ReactNode {
  return (
    <p className="muted">
      The investigator drafted it for{' '}
      <Link to="/issues/$issueId" params={{ issueId }} search={{ project }} className="link">
        an issue in <bdi>{project}</bdi>
      </Link>
      . It runs in that project alone, and its findings join that issue.
    </p>
  )
}
