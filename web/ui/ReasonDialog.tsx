import { type FormEvent, type KeyboardEvent, type ReactNode, useState } from 'react'
import { Button } from './Button.tsx'
import { Dialog } from './Dialog.tsx'
import { Field } from './Field.tsx'
import { Failure } from './states.tsx'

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
  const submit = (event: FormEvent): void => {
    event.preventDefault()
    if (!change.isPending) onSubmit(typed.trim() || undefined)
  }
  const submitOnEnter = (event: KeyboardEvent): void => {
    if (event.key === 'Enter' && !event.shiftKey && !event.nativeEvent.isComposing) submit(event)
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <form className="form" onSubmit={submit}>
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
        <Failure error={change.error} />
        <div className="actions">
          <Button type="submit" variant="primary" title={`${action} (Enter)`} disabled={change.isPending}>
            {action}
          </Button>
          <Button onClick={onClose}>Cancel</Button>
        </div>
      </form>
    </Dialog>
  )
}
