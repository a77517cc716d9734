import type { ReactNode } from 'react'

export function DatasetsScreen(): ReactNode {
  return null
}
