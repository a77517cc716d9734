import type { ReactNode } from 'react'
import type { RuleTuning } from '../../api/types.ts'
import { RequestFailure } from '../data/request.ts'
import { usePreview } from '../data/rules.ts'
import { Section } from '../ui/Section.tsx'
import { ErrorState, LoadingState, Problem } from '../ui/states.tsx'
import { useSettled } from '../ui/typing.ts'
import { PreviewResult } from './PreviewResult.tsx'
import { withoutPaths } from './tuning.ts'

export interface Change {
  tunings: RuleTuning[]
  /** Whose turns to look at. */
  project: string | undefined
}

interface PreviewProps {
  ruleId: string
  change: Change | null
  /** What is flagged now is not settled until a rescan ends. */
  rescanning: boolean
}

export function Preview({ ruleId, change, rescanning }: PreviewProps): ReactNode {
  const wanted = JSON.stringify(change)
  const asked = useSettled(wanted)
  const settled: Change | null = JSON.parse(asked)

  const content = (): ReactNode => {
    if (!change) return <p className="muted">Change a setting to see which turns it would flag, before you save it.</p>
    if (rescanning) return <p className="muted">The preview waits until history has been scanned again.</p>
    return settled ? <Running ruleId={ruleId} change={settled} typing={asked !== wanted} /> : <LoadingState />
  }
  return (
    <Section title="Preview" note={change && 'Nothing is saved yet'}>
      {content()}
    </Section>
  )
}

function Running({ ruleId, change, typing }: { ruleId: string; change: Change; typing: boolean }): ReactNode {
  const { data, error, isFetching, refetch } = usePreview(ruleId, change)
  if (error instanceof RequestFailure && error.status === 400) return <Problem error={withoutPaths(error)} hint="" />
  if (error) return <ErrorState error={error} onRetry={refetch} />
  if (!data) return <LoadingState />
  return <PreviewResult preview={data} project={change.project} outdated={typing || isFetching} />
}
