import type { ReactNode } from 'react'

export function EvaluatorScreen(): ReactNode {
  return null
}
