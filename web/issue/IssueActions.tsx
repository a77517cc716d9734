import { BellOff, CalendarCheck, Check, RotateCcw } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Issue } from '../../api/types.ts'
import type { useSetIssueState } from '../data/issues.ts'
import { AddToDataset } from '../evals/AddToDataset.tsx'
import { useCommand } from '../keys/commands.ts'
import { Button } from '../ui/Button.tsx'
import { FixedSince } from './FixedSince.tsx'
import { MuteDialog } from './MuteDialog.tsx'

interface IssueActionsProps {
  issue: Issue
  change: ReturnType<typeof useSetIssueState>
}

export function IssueActions({ issue, change }: IssueActionsProps): ReactNode {
  const [asksSince, setAsksSince] = useState(false)
  const [asksWhy, setAsksWhy] = useState(false)
  const isOpen = issue.state === 'open' || issue.state === 'regressed'
  const canMute = issue.state !== 'muted'
  const set = (state: 'open' | 'resolved') => (): void => {
    if (!change.isPending) change.mutate({ state })
  }
  useCommand({ label: 'Resolve the issue', keys: 'r', enabled: isOpen, run: set('resolved') })
  useCommand({ label: 'Resolve as fixed since…', keys: 'shift+r', run: () => setAsksSince(true) })
  useCommand({ label: 'Mute the issue…', keys: 'm', enabled: canMute, run: () => setAsksWhy(true) })
  useCommand({ label: 'Reopen the issue', keys: 'u', enabled: !isOpen, run: set('open') })

  // The first button stays the same element, so that the keyboard's focus survives the change.
  return (
    <div className="actions" aria-busy={change.isPending}>
      <Button title={isOpen ? 'Resolve (R)' : 'Reopen (U)'} onClick={set(isOpen ? 'resolved' : 'open')}>
        {isOpen ? <Check size={14} /> : <RotateCcw size={14} />}
        {isOpen ? 'Resolve' : 'Reopen'}
      </Button>
      <Button title="Resolve as of an earlier time (Shift+R)" onClick={() => setAsksSince(true)}>
        <CalendarCheck size={14} />
        Fixed since…
      </Button>
      {canMute && (
        <Button title="Mute (M)" onClick={() => setAsksWhy(true)}>
          <BellOff size={14} />
          Mute
        </Button>
      )}
      <AddToDataset source={{ issueId: issue.issueId }} />
      {asksWhy && <MuteDialog issue={issue} onClose={() => setAsksWhy(false)} />}
      {asksSince && <FixedSince issue={issue} onClose={() => setAsksSince(false)} />}
    </div>
  )
}
