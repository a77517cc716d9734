import type { ReactNode } from 'react'
import { Button } from './Button.tsx'
import { Dialog } from './Dialog.tsx'
import { Failure } from './states.tsx'

interface FormDialogProps {
  title: string
  /** The words on the button. */
  action: string
  variant?: 'primary' | 'danger'
  disabled?: boolean
  className?: string
  /** Of the request that `onSubmit` starts. */
  change: { isPending: boolean; error: Error | null }
  onSubmit(fields: FormData): void
  onClose(): void
  children: ReactNode
}

/** A dialog that makes one request, with fields or only to confirm it. It stays open, with the cause, if that fails. */
export function FormDialog(props: FormDialogProps): ReactNode {
  const { title, action, variant = 'primary', disabled = false, className, change, onSubmit, onClose, children } = props
  return (
    <Dialog title={title} className={className} onClose={onClose}>
      <form
        className="form"
        autoComplete="off"
        onSubmit={(event) => {
          event.preventDefault()
          if (!change.isPending && !disabled) onSubmit(new FormData(event.currentTarget))
        }}
      >
        {children}
        <Failure error={change.error} />
        <div className="actions">
          <Button type="submit" variant={variant} disabled={disabled} aria-busy={change.isPending}>
            {action}
          </Button>
          <Button onClick={onClose}>Cancel</Button>
        </div>
      </form>
    </Dialog>
  )
}
