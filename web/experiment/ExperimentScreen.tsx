import type { ReactNode } from 'react'

export function ExperimentScreen(): ReactNode {
  return null
}
