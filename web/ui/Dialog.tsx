import './dialog.css'
import { X } from 'lucide-react'
import { type ReactNode, useLayoutEffect, useRef } from 'react'
import { IconButton } from './Button.tsx'

interface DialogProps {
  title: string
  /** For Escape, the close button and a click outside. */
  onClose(): void
  /** Without the heading and the padding. */
  bare?: boolean
  className?: string
  children: ReactNode
}

/** Open for as long as it is mounted. Focus starts in its first field, and goes back afterwards. */
export function Dialog({ title, onClose, bare = false, className = '', children }: DialogProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => {
    const dialog = ref.current
    dialog?.showModal()
    dialog?.querySelector<HTMLElement>('input:read-write, textarea')?.focus()
    return () => dialog?.close()
  }, [])
  return (
    <dialog
      ref={ref}
      className={`dialog ${className}`}
      aria-label={title}
      onClose={({ currentTarget }) => currentTarget.open || onClose()}
      onMouseDown={(event) => {
        if (event.target !== event.currentTarget) return
        event.preventDefault()
        onClose()
      }}
    >
      {bare ? (
        children
      ) : (
        <>
          <header className="dialog-header">
            <h2>{title}</h2>
            <IconButton icon={X} label="Close" onClick={onClose} />
          </header>
          <div className="dialog-body">{children}</div>
        </>
      )}
    </dialog>
  )
}
