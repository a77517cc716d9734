import './controls.css'
import type { ReactNode } from 'react'

interface SwitchProps {
  checked: boolean
  onChange(checked: boolean): void
  title?: string
  children: ReactNode
}

export function Switch({ checked, onChange, title, children }: SwitchProps): ReactNode {
  return (
    <button
      type="button"
      role="switch"
      className="switch"
      aria-checked={checked}
      title={title}
      onClick={() => onChange(!checked)}
    >
      {children}
    </button>
  )
}
