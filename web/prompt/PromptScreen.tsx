import type { ReactNode } from 'react'

export function PromptScreen(): ReactNode {
  return null
}
