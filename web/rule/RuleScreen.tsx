import { useParams } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { RuleInfo } from '../../api/types.ts'
import { useRules } from '../data/rules.ts'
import { Precision } from '../rules/Precision.tsx'
import { RescanProgress } from '../rules/RescanProgress.tsx'
import { RuleSwitch } from '../rules/RuleSwitch.tsx'
import { usePageSearch } from '../search.ts'
import { SeverityBadge } from '../ui/Badge.tsx'
import { Facts } from '../ui/Facts.tsx'
import { formatCount } from '../ui/format.ts'
import { Page, PageHeader } from '../ui/Page.tsx'
import { Section } from '../ui/Section.tsx'
import { EmptyState, Loaded, Problem } from '../ui/states.tsx'
import { Trail } from '../ui/Trail.tsx'
import { Definition } from './Definition.tsx'
import { Options } from './Options.tsx'
import { Tunings } from './Tunings.tsx'

const SOURCES: Record<RuleInfo['source'], string> = { builtin: 'Built in', file: 'From a file', saved: 'Your own' }

export function RuleScreen(): ReactNode {
  const { ruleId } = useParams({ from: '/rules/$ruleId' })
  const query = useRules(usePageSearch().project)
  return (
    <Page narrow title={`Rule ${ruleId}`}>
      <Loaded query={query}>
        {({ rules, rescan }) => {
          const rule = rules.find(({ id }) => id === ruleId)
          return (
            <>
              {rule ? <Rule key={ruleId} rule={rule} /> : <EmptyState title="No such rule" />}
              <RescanProgress rescan={rescan} />
            </>
          )
        }}
      </Loaded>
    </Page>
  )
}

function Rule({ rule }: { rule: RuleInfo }): ReactNode {
  const { id, source, severity, findings, failure, summary, advice, options, custom } = rule
  return (
    <>
      <PageHeader
        title={id}
        trail={<Trail to="/rules" list="Rules" item={SOURCES[source]} />}
        actions={<RuleSwitch rule={rule} />}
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
      <Section title="What it finds">
        <p>{summary}</p>
        {advice && (
          <div>
            <h3>Advice</h3>
            <p>{advice}</p>
          </div>
        )}
      </Section>
      {custom && <Definition custom={custom} />}
      {options.length > 0 && <Options options={options} />}
      <Tunings rule={rule} />
    </>
  )
}
