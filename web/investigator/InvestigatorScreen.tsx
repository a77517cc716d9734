import './investigator.css'
import { useNavigate } from '@tanstack/react-router'
import { Play, Settings2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { InvestigatorStatus, RuleDraft } from '../../api/types.ts'
import { useIsAdmin } from '../access/me.tsx'
import { useDrafts, useInvestigator, useStartRun } from '../data/investigator.ts'
import { DraftCard } from '../drafts/DraftCard.tsx'
import { HowToSetModel } from '../first-run/HowToSetModel.tsx'
import { useCommand } from '../keys/commands.ts'
import { usePageSearch } from '../search.ts'
import { Button } from '../ui/Button.tsx'
import { Page, PageHeader } from '../ui/Page.tsx'
import { Section } from '../ui/Section.tsx'
import { Failure, Loaded } from '../ui/states.tsx'
import { Power } from './Power.tsx'
import { Runs } from './Runs.tsx'
import { SettingsDialog } from './SettingsDialog.tsx'
import { Status } from './Status.tsx'
import { Watches } from './Watches.tsx'

export function InvestigatorScreen(): ReactNode {
  const { project } = usePageSearch()
  return (
    <Page title="Investigator">
      <Loaded query={useInvestigator()}>{(status) => <Investigator key={project} status={status} />}</Loaded>
    </Page>
  )
}

function Investigator({ status }: { status: InvestigatorStatus }): ReactNode {
  const { project } = usePageSearch()
  const navigate = useNavigate()
  const [isSetting, setIsSetting] = useState(false)
  const start = useStartRun()
  const canRun = status.model !== null
  function runNow(): void {
    if (start.isPending) return
    start.mutate(
      { project },
      {
        onSuccess: (run) => run && navigate({ to: '/runs/$runId', params: { runId: run.runId }, search: { project } }),
      },
    )
  }
  useCommand({ label: 'Run the investigator now', forAdmins: true, enabled: canRun, run: runNow })
  useCommand({ label: "Change the investigator's settings", forAdmins: true, run: () => setIsSetting(true) })
  const actions = useIsAdmin() && (
    <div className="actions">
      <Power status={status} />
      <Button onClick={() => setIsSetting(true)}>
        <Settings2 size={14} />
        Settings
      </Button>
      <Button
        variant="primary"
        disabled={!canRun}
        aria-busy={start.isPending}
        title={
          canRun ? `Sends traces of ${project ?? 'all projects'} to ${status.model}, within the budget` : undefined
        }
        onClick={runNow}
      >
        <Play size={14} />
        {start.isPending ? 'Starting…' : 'Run now'}
      </Button>
    </div>
  )
  return (
    <>
      <PageHeader title="Investigator" actions={actions}>
        <p className="muted">A model that explains issues, finds what no rule does, and drafts rules for it.</p>
      </PageHeader>
      <Failure error={start.error} />
      {start.data === null && (
        <p className="notice" data-tone="accent" role="status">
          There is nothing to do in <bdi>{project ?? 'any project'}</bdi>: no issue to explain, and no new turn to read.
        </p>
      )}
      {canRun ? (
        <Status status={status} />
      ) : (
        <Section title="The investigator needs a model">
          <HowToSetModel problem={status.problem} />
        </Section>
      )}
      <Drafts />
      <Watches />
      <Runs isOn={canRun && status.settings.enabled} />
      {isSetting && <SettingsDialog status={status} onClose={() => setIsSetting(false)} />}
    </>
  )
}

/** One that is decided here stays until the page is left, to show what came of it. */
function Drafts(): ReactNode {
  const query = useDrafts(usePageSearch().project)
  const [decided, setDecided] = useState<RuleDraft[]>([])
  if (!query.data) return <Failure error={query.error} />
  const byId = new Map([...query.data.drafts, ...decided].map((draft) => [draft.draftId, draft]))
  return [...byId.values()]
    .toSorted((a, b) => b.draftedAt - a.draftedAt)
    .map((draft) => (
      <DraftCard key={draft.draftId} draft={draft} onDecided={(one) => setDecided((others) => [...others, one])} />
    ))
}
