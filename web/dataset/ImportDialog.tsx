import { type ReactNode, useState } from 'react'
import { type Dataset, type ImportMode, useImport } from '../data/datasets.ts'
import { Button } from '../ui/Button.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { Field } from '../ui/Field.tsx'
import { FormDialog } from '../ui/FormDialog.tsx'
import { formatCount } from '../ui/format.ts'
import { describeChange } from './words.ts'

const MODES: Record<ImportMode, string> = { merge: 'Keep them', replace: 'Remove them' }

export function ImportDialog({ dataset, onClose }: { dataset: Dataset; onClose(): void }): ReactNode {
  const [file, setFile] = useState<File>()
  const [mode, setMode] = useState<ImportMode>('merge')
  const send = useImport(dataset.name)
  if (send.data) {
    return (
      <Dialog title="Imported" onClose={onClose}>
        <p role="status">
          {describeChange(send.data) || 'Nothing changed'}. {dataset.name} has {formatCount(send.data.cases, 'case')},
          at version {send.data.version}.
        </p>
        <div className="actions">
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        </div>
      </Dialog>
    )
  }
  return (
    <FormDialog
      title="Import cases"
      action="Import"
      disabled={!file}
      change={send}
      onSubmit={() => file && send.mutate({ file, mode })}
      onClose={onClose}
    >
      <Field
        label="File"
        hint={
          <>
            JSON Lines, with a case such as <code>{'{"input":"Where is my order?"}'}</code> on each line. A line
            replaces the case with its id. If any line is bad, nothing is imported.
          </>
        }
      >
        {(control) => (
          <input
            {...control}
            type="file"
            // So that a file that was mended counts as a new choice.
            onClick={({ currentTarget }) => {
              currentTarget.value = ''
              setFile(undefined)
            }}
            onChange={({ target }) => {
              setFile(target.files?.[0])
              send.reset()
            }}
          />
        )}
      </Field>
      {dataset.cases > 0 && (
        <Field label="Cases that the file lacks">
          {(control) => (
            <select {...control} value={mode} onChange={({ target }) => setMode(target.value as ImportMode)}>
              {Object.entries(MODES).map(([value, label]) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </select>
          )}
        </Field>
      )}
    </FormDialog>
  )
}
