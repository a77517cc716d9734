import { useLocation } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { Page } from '../ui/Page.tsx'
import { EmptyState } from '../ui/states.tsx'
import { useIsAdmin } from './me.tsx'

const FOR_ADMINS = /^\/(replays\/new|new-rule)\/?$/

/** Tells a viewer why, in place of a page on which all would be refused. */
export function AdminPages({ children }: { children: ReactNode }): ReactNode {
  const isClosed = useLocation({ select: ({ pathname }) => FOR_ADMINS.test(pathname) })
  if (useIsAdmin() || !isClosed) return children
  return (
    <Page title="For admins">
      <EmptyState title="This page is for admins">
        <p>You are signed in as a viewer, who can read traces and issues, chat and label.</p>
      </EmptyState>
    </Page>
  )
}
