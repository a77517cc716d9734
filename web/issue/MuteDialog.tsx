import type { ReactNode } from 'react'
import type { Issue } from '../../api/types.ts'
import { useSetIssueState } from '../data/issues.ts'
import { ReasonDialog } from '../ui/ReasonDialog.tsx'

interface MuteDialogProps {
  issue: Issue
  initial?: string
  onClose(): void
}

export function MuteDialog({ issue, initial = '', onClose }: MuteDialogProps): ReactNode {
  const change = useSetIssueState(issue.issueId)
  return (
    <ReasonDialog
      title="Mute the issue"
      action="Mute"
      placeholder="Such as: this tool is meant to be polled"
      initial={initial}
      change={change}
      onSubmit={(reason) => change.mutate({ state: 'muted', reason }, { onSuccess: onClose })}
      onClose={onClose}
    />
  )
}
