import { Link } from '@tanstack/react-router'
import { type ReactNode, useState } from 'react'
import type { Watch } from '../../api/types.ts'
import { useRemoveWatch } from '../data/investigator.ts'
import { SqlBlock } from '../drafts/SqlBlock.tsx'
import { usePageSearch } from '../search.ts'
import { Button } from '../ui/Button.tsx'
import { Facts } from '../ui/Facts.tsx'
import { Fold } from '../ui/Fold.tsx'
import { FormDialog } from '../ui/FormDialog.tsx'
import { formatCount } from '../ui/format.ts'
import { Time } from '../ui/Time.tsx'

export function WatchRow({ watch }: { watch: Watch }): ReactNode {
  const { text, project, createdAt, sql, problem, issues } = watch
  const search = { project: usePageSearch().project }
  const [isRemoving, setIsRemoving] = useState(false)
  return (
    <li className="watch">
      <div className="row-main">
        <strong>
          <bdi>{text}</bdi>
        </strong>
        <Facts facts={{ Project: project ?? 'all', Added: <Time ms={createdAt} /> }} />
      </div>
      <div className="actions">
        {issues.length === 0 && <span className="muted">Nothing found so far</span>}
        {issues.map(({ issueId, project: where, turns }) => (
          <Link key={issueId} to="/issues/$issueId" params={{ issueId }} search={search} className="link">
            Found in {formatCount(turns, 'turn')} of <bdi>{where}</bdi>
          </Link>
        ))}
        <Button forAdmins variant="quiet" onClick={() => setIsRemoving(true)}>
          Remove
        </Button>
      </div>
      {problem && (
        <p className="notice watch-detail" data-tone="medium">
          {problem}
        </p>
      )}
      {sql && (
        <div className="watch-detail">
          <Fold summary="The SQL that picks which turns to read for it">
            <SqlBlock sql={sql} />
          </Fold>
        </div>
      )}
      {isRemoving && <RemoveDialog watch={watch} onClose={() => setIsRemoving(false)} />}
    </li>
  )
}

function RemoveDialog({ watch: { watchId, text }, onClose }: { watch: Watch; onClose(): void }): ReactNode {
  const remove = useRemoveWatch(watchId)
  return (
    <FormDialog
      title="Remove this watch?"
      action="Remove the watch"
      variant="danger"
      change={remove}
      onSubmit={() => remove.mutate()}
      onClose={onClose}
    >
      <p>
        The investigator stops looking for “<bdi>{text}</bdi>”. What it has found stays.
      </p>
    </FormDialog>
  )
}
