import { type ReactNode, useRef } from 'react'
import type { Report } from '../../api/types.ts'
import { useCommand } from '../keys/commands.ts'
import { CopyButton } from '../ui/CopyButton.tsx'

const LABEL = 'Copy as a prompt for my coding agent'

export function CopyPrompt({ report }: { report: Report }): ReactNode {
  const holder = useRef<HTMLSpanElement>(null)
  useCommand({ label: LABEL, keys: 'c', run: () => holder.current?.querySelector('button')?.click() })
  return (
    <span ref={holder}>
      <CopyButton text={report.prompt}>{LABEL}</CopyButton>
    </span>
  )
}
