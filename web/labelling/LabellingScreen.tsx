import type { ReactNode } from 'react'

export function LabellingScreen(): ReactNode {
  return null
}
