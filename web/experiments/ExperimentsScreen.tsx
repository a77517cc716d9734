import type { ReactNode } from 'react'

export function ExperimentsScreen(): ReactNode {
  return null
}
