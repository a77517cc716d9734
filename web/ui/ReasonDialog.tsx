import { type KeyboardEvent, type ReactNode, useState } from 'react'
import { Field } from './Field.tsx'
import { FormDialog } from './FormDialog.tsx'

/** As many as the API takes. */
export const LONGEST_REASON = 1000

interface ReasonDialogProps {
  title: string
  /** The word on the button, such as "Mute". */
  action: string
  /** An example of a reason. */
  placeholder?: string
  initial?: string
  /** Of the request that `onSubmit` starts. */
  change: { isPending: boolean; error: Error | null }
  /** Undefined when none was given. */
  onSubmit(reason: string | undefined): void
  onClose(): void
}

/** Asks why something is turned down. Enter goes on, with a reason or without. */
export function ReasonDialog(props: ReasonDialogProps): ReactNode {
  const { title, action, placeholder, initial = '', change, onSubmit, onClose } = props
  const [typed, setTyped] = useState(initial)
  const submit = (): void => onSubmit(typed.trim() || undefined)
  const submitOnEnter = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return
    event.preventDefault()
    if (!change.isPending) submit()
  }
  return (
    <FormDialog title={title} action={action} change={change} onSubmit={submit} onClose={onClose}>
      <Field label="Reason (optional)" hint="It steers the investigator, which reads it in later runs.">
        {(control) => (
          <textarea
            {...control}
            rows={3}
            dir="auto"
            maxLength={LONGEST_REASON}
            placeholder={placeholder}
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
            onKeyDown={submitOnEnter}
          />
        )}
      </Field>
    </FormDialog>
  )
}
