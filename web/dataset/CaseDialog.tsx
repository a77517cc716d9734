import { type ReactNode, useState } from 'react'
import type { Case } from '../../api/types.ts'
import { useChange } from '../data/hooks.ts'
import { callApi } from '../data/request.ts'
import { FormDialog } from '../ui/FormDialog.tsx'
import { useExpectations } from './Expectations.tsx'
import { useShow } from './search.ts'
import { TextField } from './TextField.tsx'

interface CaseDialogProps {
  name: string
  /** The case to edit. Without one, it writes a new one. */
  edit?: Case
  /** The case that the new one begins as. */
  like?: Case
  onClose(): void
}

const HINTS = {
  edit: 'The recording stays as it is, so keep the ids and names that its calls need.',
  like: 'The new case has the same system prompt, history, tools and recorded results.',
}

export function CaseDialog({ name, edit, like, onClose }: CaseDialogProps): ReactNode {
  const old = edit ?? like
  const [input, setInput] = useState(old?.input ?? '')
  const [system, setSystem] = useState('')
  const [expect, fields] = useExpectations(old?.expect)
  const show = useShow()

  async function send(): Promise<string | undefined> {
    if (!edit) {
      const body = { input, expect, ...(like ? { like: like.id } : { system }) }
      return (await callApi('POST /api/datasets/{name}/write', { params: { name }, body })).id
    }
    const body = { expect, ...(input !== edit.input && { input }) }
    await callApi('PUT /api/datasets/{name}/cases/{caseId}', { params: { name, caseId: edit.id }, body })
    return undefined
  }
  const save = useChange<void>(send)
  // Only once the page has the version that holds the case.
  const onSuccess = (id: unknown): void => {
    onClose()
    if (like) show({ case: String(id), version: undefined })
  }
  return (
    <FormDialog
      title={edit ? 'Edit the case' : like ? 'Copy as a new case' : 'Write a case'}
      action={edit ? 'Save' : 'Add the case'}
      change={save}
      onSubmit={() => save.mutate(undefined, { onSuccess })}
      onClose={onClose}
    >
      <TextField
        label="What the user says"
        hint={old && HINTS[edit ? 'edit' : 'like']}
        required={!edit || input !== edit.input}
        value={input}
        onChange={setInput}
      />
      {!old && (
        <TextField
          label="System prompt (optional)"
          hint="It has no history and no tools. For those, open a recorded case and copy it."
          value={system}
          onChange={setSystem}
        />
      )}
      {fields}
    </FormDialog>
  )
}
