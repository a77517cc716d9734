import type { ReactNode } from 'react'
import { usePageSearch } from '../search.ts'
import { Page } from '../ui/Page.tsx'
import { NoSessions } from './NoSessions.tsx'

/** A whole page, for a screen that has no turn to work with: the first run, or why the turns are not there. */
export function NoTurns({ title }: { title: string }): ReactNode {
  const { project } = usePageSearch()
  return (
    <Page title={title}>
      <h1 className="visually-hidden">{title}</h1>
      <NoSessions project={project} />
    </Page>
  )
}
