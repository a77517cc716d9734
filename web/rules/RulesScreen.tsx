import './rules.css'
import { Link, useNavigate, useSearch } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { useIsAdmin } from '../access/me.tsx'
import { useDrafts } from '../data/investigator.ts'
import { useRules } from '../data/rules.ts'
import { useCommand } from '../keys/commands.ts'
import { CoverageSummary } from '../rule-parts/Coverage.tsx'
import { RescanProgress } from '../rule-parts/RescanProgress.tsx'
import { formatCount } from '../ui/format.ts'
import { Page, PageHeader } from '../ui/Page.tsx'
import { Segmented } from '../ui/Segmented.tsx'
import { Loaded } from '../ui/states.tsx'
import { Alerts } from './Alerts.tsx'
import { RuleTable } from './RuleTable.tsx'
import type { RulesSearch } from './search.ts'

const VIEWS = [
  { value: undefined, label: 'Rules' },
  { value: 'alerts', label: 'Alerts' },
] as const

export function RulesScreen(): ReactNode {
  const { project, view } = useSearch({ from: '/rules' })
  const navigate = useNavigate()
  const query = useRules(project)
  const all = query.data?.rules
  const show = (chosen: RulesSearch['view']): unknown => navigate({ to: '/rules', search: { project, view: chosen } })
  useCommand({ label: 'Show the alert targets', forAdmins: true, enabled: !view, run: () => show('alerts') })
  useCommand({ label: 'Write a rule', forAdmins: true, run: () => navigate({ to: '/new-rule', search: { project } }) })
  const actions = useIsAdmin() && (
    <div className="actions">
      <Segmented label="View" choices={VIEWS} value={view} onChange={show} />
      <Link to="/new-rule" search={{ project }} className="button" data-variant="primary">
        Write a rule
      </Link>
    </div>
  )
  if (view === 'alerts') {
    return (
      <Page title="Alerts">
        <PageHeader title="Alerts" actions={actions}>
          <p className="muted">Who is told when an issue is new, comes back or spikes, or when a loop is running.</p>
        </PageHeader>
        <Alerts />
      </Page>
    )
  }
  return (
    <Page title="Rules">
      <PageHeader title="Rules" actions={actions}>
        {all && (
          <p className="muted">
            {formatCount(all.filter((rule) => rule.enabled).length)} of {formatCount(all.length)} on for{' '}
            {project ?? 'all projects'}. Precision is the share of marked findings that people found right.
          </p>
        )}
      </PageHeader>
      <Loaded query={query}>
        {({ rules, rescan }) => (
          <>
            <RescanProgress rescan={rescan} />
            <WaitingDrafts project={project} />
            <RuleTable rules={rules} />
            <CoverageSummary />
          </>
        )}
      </Loaded>
    </Page>
  )
}

function WaitingDrafts({ project }: { project: string | undefined }): ReactNode {
  const count = useDrafts(project).data?.drafts.length ?? 0
  if (count === 0) return null
  return (
    <p className="notice" data-tone="accent">
      The investigator has drafted {formatCount(count, 'rule')}.{' '}
      <Link to="/investigator" search={{ project }} className="link">
        Review {count === 1 ? 'it' : 'them'}
      </Link>
    </p>
  )
}
