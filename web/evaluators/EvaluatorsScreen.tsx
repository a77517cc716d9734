import type { ReactNode } from 'react'

export function EvaluatorsScreen(): ReactNode {
  return null
}
