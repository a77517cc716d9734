import type { ReactNode } from 'react'
import { useCommand } from '../keys/commands.ts'
import { Button } from '../ui/Button.tsx'
import { Kbd } from '../ui/Kbd.tsx'

interface KeyButtonProps {
  label: string
  keys: string
  tone?: 'good' | 'high' | 'accent'
  disabled?: boolean
  run(): void
}

/** A button that shows its key, and binds it. */
export function KeyButton({ label, keys, tone, disabled = false, run }: KeyButtonProps): ReactNode {
  useCommand({ label, keys, enabled: !disabled, run })
  return (
    <Button data-tone={tone} aria-keyshortcuts={keys} disabled={disabled} onClick={run}>
      {label}
      <span aria-hidden="true">
        <Kbd keys={keys} />
      </span>
    </Button>
  )
}
