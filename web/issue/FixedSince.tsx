import { type ReactNode, useState } from 'react'
import type { Issue } from '../../api/types.ts'
import { useSetIssueState } from '../data/issues.ts'
import { TIME_ZONE } from '../data/time-zone.ts'
import { Field } from '../ui/Field.tsx'
import { FormDialog } from '../ui/FormDialog.tsx'
import { formatTime } from '../ui/format.ts'

const MINUTE = 60_000

/** As a `datetime-local` field has it. Rounded up, so that a turn of this very minute is not after the fix. */
function localOf(ms: number): string {
  const wall = Math.ceil(ms / MINUTE) * MINUTE - new Date(ms).getTimezoneOffset() * MINUTE
  return new Date(wall).toISOString().slice(0, 16)
}

export function FixedSince({ issue, onClose }: { issue: Issue; onClose(): void }): ReactNode {
  const change = useSetIssueState(issue.issueId)
  const [typed, setTyped] = useState(() => localOf((issue.state === 'resolved' && issue.resolvedAt) || Date.now()))
  const since = Date.parse(typed)
  const submit = (): void => {
    change.mutate(
      { state: 'resolved', since: new Date(Math.min(since, Date.now())).toISOString() },
      { onSuccess: onClose },
    )
  }
  return (
    <FormDialog title="Resolve as fixed since" action="Resolve" change={change} onSubmit={submit} onClose={onClose}>
      <Field label="The fix went live" hint={`In your time zone, ${TIME_ZONE}. Clean turns are counted from then.`}>
        {(control) => (
          <input
            {...control}
            required
            type="datetime-local"
            max={localOf(Date.now())}
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
        )}
      </Field>
      {since < issue.lastSeen && (
        <p className="notice" data-tone="medium" role="status">
          It was seen after that, last on {formatTime(issue.lastSeen)}, so it will count as regressed.
        </p>
      )}
    </FormDialog>
  )
}
