import type { ReactNode } from 'react'
import { Problem } from '../ui/states.tsx'

export function DamagedLink(): ReactNode {
  return <Problem error="The query in this link cannot be read" hint="Copy the whole link again, up to its end." />
}
