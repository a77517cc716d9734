import { type ReactNode, useState } from 'react'
import type { Dataset } from '../data/datasets.ts'
import { useChange } from '../data/hooks.ts'
import { callApi } from '../data/request.ts'
import { TextField } from '../dataset/TextField.tsx'
import { Field } from '../ui/Field.tsx'
import { FormDialog } from '../ui/FormDialog.tsx'
import { nameFrom } from './name.ts'

interface DatasetDialogProps {
  /** Without one, it makes a new one. */
  dataset?: Dataset
  onSaved(dataset: Dataset): unknown
  onClose(): void
}

export function DatasetDialog({ dataset, onSaved, onClose }: DatasetDialogProps): ReactNode {
  const [typed, setTyped] = useState('')
  const [description, setDescription] = useState(dataset?.description ?? '')
  const name = dataset?.name ?? nameFrom(typed)
  const save = useChange<void>(() =>
    (dataset
      ? callApi('PUT /api/datasets/{name}', { params: { name }, body: { description } })
      : callApi('POST /api/datasets', { body: { name, description } })
    ).then(onSaved),
  )
  const hint =
    name && name !== typed
      ? `It will be called ${name}.`
      : 'Letters from a to z, digits and hyphens. It cannot be changed.'
  return (
    <FormDialog
      title={dataset ? `Describe ${name}` : 'New dataset'}
      action={dataset ? 'Save' : 'Create'}
      disabled={!name}
      change={save}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      {!dataset && (
        <Field label="Name" hint={hint}>
          {(control) => (
            <input
              {...control}
              placeholder="refund-loops"
              autoCapitalize="off"
              autoComplete="off"
              value={typed}
              onChange={({ target }) => setTyped(target.value)}
            />
          )}
        </Field>
      )}
      <TextField label="Description (optional)" maxLength={2000} value={description} onChange={setDescription} />
    </FormDialog>
  )
}
