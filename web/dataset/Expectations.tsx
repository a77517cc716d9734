import { Plus } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Check } from '../../api/types.ts'
import { useChange } from '../data/hooks.ts'
import { callApi } from '../data/request.ts'
import { CHECK_KINDS, CheckEditor } from '../evals/CheckEditor.tsx'
import { Button } from '../ui/Button.tsx'
import { FormDialog } from '../ui/FormDialog.tsx'
import { formatCount } from '../ui/format.ts'

const MOST = 50

/** The checks as they stand, and the fields that edit them. */
export function useExpectations(initial: Check[] = [CHECK_KINDS.rule.blank]): [Check[], ReactNode] {
  // An editor holds text that is half typed, so it must stay with its check when another is removed.
  const [rows, setRows] = useState(initial.map((check, key) => ({ key, check })))
  const add = (): void => setRows([...rows, { key: (rows.at(-1)?.key ?? 0) + 1, check: CHECK_KINDS.text.blank }])
  const fields = (
    <>
      {rows.map(({ key, check }, index) => (
        <fieldset key={key} className="card case-check" aria-label={`Check ${index + 1}`}>
          <div className="actions">
            <strong>Check {index + 1}</strong>
            <Button variant="quiet" onClick={() => setRows(rows.filter((row) => row.key !== key))}>
              Remove
            </Button>
          </div>
          <CheckEditor
            check={check}
            onChange={(next) => setRows(rows.map((row) => (row.key === key ? { key, check: next } : row)))}
          />
        </fieldset>
      ))}
      {rows.length === 0 && <p className="muted">With no check, only an experiment's evaluators can fail it.</p>}
      <div className="actions">
        <Button disabled={rows.length >= MOST} onClick={add}>
          <Plus size={14} />
          Add a check
        </Button>
      </div>
    </>
  )
  return [rows.map(({ check }) => check), fields]
}

export function ExpectationsDialog({
  name,
  ids,
  onClose,
}: {
  name: string
  ids: string[]
  onClose(): void
}): ReactNode {
  const [expect, fields] = useExpectations()
  const save = useChange<void>(() =>
    callApi('PUT /api/datasets/{name}/expectations', { params: { name }, body: { ids, expect } }).then(onClose),
  )
  return (
    <FormDialog
      title={`What ${formatCount(ids.length, 'case')} should pass`}
      action="Replace their expectations"
      change={save}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      {fields}
    </FormDialog>
  )
}
