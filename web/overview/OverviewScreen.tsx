import type { ReactNode } from 'react'
import { Page, PageHeader } from '../ui/Page.tsx'

export function OverviewScreen(): ReactNode {
  return (
    <Page title="Overview">
      <PageHeader title="Overview" />
    </Page>
  )
}
