import type { ReactNode } from 'react'
import { Page, PageHeader } from '../ui/Page.tsx'
import { DemoLoading } from './DemoLoading.tsx'
import { Setup } from './Setup.tsx'
import { useSetupSearch } from './search.ts'

export function SetupScreen(): ReactNode {
  const { demo } = useSetupSearch()
  const title = demo ? 'Demo' : 'Connect an agent'
  return (
    <Page title={title}>
      <PageHeader title={title} />
      {demo ? <DemoLoading /> : <Setup />}
    </Page>
  )
}
