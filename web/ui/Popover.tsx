import './popover.css'
import { type ReactNode, type Ref, useId, useLayoutEffect, useRef, useState } from 'react'

const GAP = 4
const MARGIN = 8

interface PopoverProps {
  /** Names the panel. */
  label: string
  /** What the button that opens it shows. */
  trigger: ReactNode
  className?: string
  ref?: Ref<HTMLButtonElement>
  /** Mounted anew each time it opens. */
  children(close: () => void): ReactNode
}

/** A button with a panel under it. The browser closes that on Escape or a click elsewhere, and gives the focus back. */
export function Popover({ label, trigger, className = 'button', ref, children }: PopoverProps): ReactNode {
  const id = useId()
  const panel = useRef<HTMLDivElement>(null)
  const [open, setOpen] = useState(false)

  useLayoutEffect(() => {
    const element = panel.current
    const button = element?.previousElementSibling?.getBoundingClientRect()
    if (!open || !element || !button) return
    const left = Math.min(button.left, document.documentElement.clientWidth - element.offsetWidth - MARGIN)
    element.style.left = `${scrollX + Math.max(MARGIN, left)}px`
    element.style.top = `${scrollY + button.bottom + GAP}px`
    element.querySelector<HTMLElement>('input, button')?.focus({ preventScroll: true })
  }, [open])

  return (
    <>
      <button type="button" ref={ref} className={className} popoverTarget={id} aria-haspopup="dialog">
        {trigger}
      </button>
      <div
        ref={panel}
        id={id}
        popover="auto"
        role="dialog"
        aria-label={label}
        className="popover"
        onToggle={(event) => setOpen(event.newState === 'open')}
      >
        {open && children(() => panel.current?.hidePopover())}
      </div>
    </>
  )
}
