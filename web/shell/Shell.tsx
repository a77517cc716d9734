import './shell.css'
import { Outlet } from '@tanstack/react-router'
import { CloudOff } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import { AdminPages } from '../access/AdminPages.tsx'
import { ChatDock } from '../chat/ChatDock.tsx'
import { useProjects } from '../data/projects.ts'
import { isUnreachable } from '../data/request.ts'
import { useCommand } from '../keys/commands.ts'
import { KeyList } from './KeyList.tsx'
import { Palette } from './Palette.tsx'
import { Sidebar } from './Sidebar.tsx'

export function Shell(): ReactNode {
  const main = useRef<HTMLElement>(null)
  const [dialog, setDialog] = useState<'palette' | 'keys' | null>(null)
  const close = (): void => setDialog(null)
  const togglePalette = (): void => setDialog(dialog === 'palette' ? null : 'palette')
  useCommand({ label: 'Open the command palette', keys: 'mod+k', general: true, run: togglePalette })
  useCommand({ label: 'List the shortcuts', keys: '?', general: true, run: () => setDialog('keys') })
  return (
    <>
      {/* Not a link to #main, which would add to the history. */}
      <button type="button" className="skip-link" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <Sidebar onPalette={togglePalette} onKeys={() => setDialog('keys')} />
      <main ref={main} tabIndex={-1}>
        <AdminPages>
          <Outlet />
        </AdminPages>
      </main>
      <ChatDock />
      <ServerNotice />
      {dialog === 'palette' && <Palette onClose={close} />}
      {dialog === 'keys' && <KeyList onClose={close} />}
    </>
  )
}

function ServerNotice(): ReactNode {
  const { errorUpdatedAt, dataUpdatedAt, error } = useProjects()
  // With nothing loaded yet, each new try clears the error.
  const isGone = error ? isUnreachable(error) : errorUpdatedAt > dataUpdatedAt
  return (
    <div aria-live="polite">
      {isGone && (
        <p className="server-notice">
          <CloudOff size={14} />
          The server cannot be reached. Trying again…
        </p>
      )}
    </div>
  )
}
