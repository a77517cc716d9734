import type { ReactNode } from 'react'
import { Page } from '../ui/Page.tsx'
import { FirstRun } from './FirstRun.tsx'

export function SetupScreen(): ReactNode {
  return (
    <Page title="Connect an agent">
      <FirstRun />
    </Page>
  )
}
