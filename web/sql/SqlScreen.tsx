import type { ReactNode } from 'react'
import { Page, PageHeader } from '../ui/Page.tsx'

export function SqlScreen(): ReactNode {
  return (
    <Page title="SQL">
      <PageHeader title="SQL" />
    </Page>
  )
}
