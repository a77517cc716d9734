import { type ReactNode, useState } from 'react'
import { useAssistant } from '../data/chats.ts'
import type { Dataset } from '../data/datasets.ts'
import { useChange } from '../data/hooks.ts'
import { callApi } from '../data/request.ts'
import { Field } from '../ui/Field.tsx'
import { FormDialog } from '../ui/FormDialog.tsx'
import { formatCount } from '../ui/format.ts'
import { TextField } from './TextField.tsx'

interface VariationsDialogProps {
  dataset: Dataset
  /** Of real cases. By default all. */
  ids: string[] | undefined
  onStarted(): unknown
  onClose(): void
}

/** As many as the API takes in one task. */
const MOST = 100

export function VariationsDialog({
  dataset: { name, cases, synthetic },
  ids,
  onStarted,
  onClose,
}: VariationsDialogProps): ReactNode {
  const count = ids?.length ?? cases - synthetic
  const most = Math.min(10, Math.floor(MOST / count))
  const [each, setEach] = useState(String(Math.min(3, most)))
  const [guidance, setGuidance] = useState('')
  const assistant = useAssistant().data
  const model = assistant?.models.chat
  const start = useChange<void>(() =>
    callApi('POST /api/datasets/{name}/synthesise', {
      params: { name },
      body: { ids, each: Number(each), guidance: guidance || undefined },
    }).then(onStarted),
  )
  const obstacle =
    assistant && !model
      ? 'This needs a model, and none is set. Open the assistant to see how to set one.'
      : most === 0 && `One task writes at most ${MOST} variations. Select the cases to vary first.`
  return (
    <FormDialog
      title="Write variations"
      action="Write them"
      disabled={!model || most === 0}
      change={start}
      onSubmit={() => start.mutate()}
      onClose={onClose}
    >
      {obstacle ? (
        <p className="notice" data-tone="medium">
          {obstacle}
        </p>
      ) : (
        <>
          <p>
            {model ?? 'A model'} reads {formatCount(count, 'real case')}, with one request each, and words the input as
            other users might. Duplicates are dropped, and the rest are marked as synthetic.
          </p>
          <Field label="Variations of each case">
            {(control) => (
              <input
                {...control}
                type="number"
                required
                min={1}
                max={most}
                value={each}
                onChange={({ target }) => setEach(target.value)}
              />
            )}
          </Field>
          <TextField
            label="What should vary (optional)"
            placeholder="Impatient customers, and some who write in Spanish"
            maxLength={2000}
            value={guidance}
            onChange={setGuidance}
          />
        </>
      )}
    </FormDialog>
  )
}
