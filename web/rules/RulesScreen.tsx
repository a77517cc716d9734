import './rules.css'
import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { useRules } from '../data/rules.ts'
import { usePageSearch } from '../search.ts'
import { Button } from '../ui/Button.tsx'
import { formatCount } from '../ui/format.ts'
import { Page, PageHeader } from '../ui/Page.tsx'
import { Loaded } from '../ui/states.tsx'
import { Alerts } from './Alerts.tsx'
import { RescanProgress } from './RescanProgress.tsx'
import { RuleTable } from './RuleTable.tsx'

export function RulesScreen(): ReactNode {
  const { project } = usePageSearch()
  const query = useRules(project)
  const all = query.data?.rules
  const actions = (
    <div className="actions">
      <Button onClick={() => document.getElementById('alerts')?.scrollIntoView()}>Go to alerts</Button>
      <Link to="/new-rule" search={{ project }} className="button" data-variant="primary">
        Write a rule
      </Link>
    </div>
  )
  return (
    <Page narrow title="Rules">
      <PageHeader title="Rules" actions={actions}>
        {all && (
          <p className="muted">
            {formatCount(all.filter((rule) => rule.enabled).length)} of {formatCount(all.length)} on for{' '}
            {project ?? 'all projects'}. Precision comes from findings that people marked right or wrong.
          </p>
        )}
      </PageHeader>
      <Loaded query={query}>
        {({ rules, rescan }) => (
          <>
            <RescanProgress rescan={rescan} />
            <RuleTable rules={rules} />
            <Alerts />
          </>
        )}
      </Loaded>
    </Page>
  )
}
