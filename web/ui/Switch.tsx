import './controls.css'
import type { ReactNode } from 'react'

interface SwitchProps {
  checked: boolean
  onChange(checked: boolean): void
  title?: string
  /** For a switch whose text does not say what it switches. */
  label?: string
  children: ReactNode
}

export function Switch({ checked, onChange, title, label, children }: SwitchProps): ReactNode {
  return (
    <button
      type="button"
      role="switch"
      className="switch"
      aria-checked={checked}
      title={title}
      aria-label={label}
      onClick={() => onChange(!checked)}
    >
      {children}
    </button>
  )
}
