import type { ReactNode } from 'react'

export function SeverityOptions(): ReactNode {
  return (
    <>
      <option value="low">Low</option>
      <option value="medium">Medium</option>
      <option value="high">High</option>
    </>
  )
}
