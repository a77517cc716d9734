import './dock.css'
import { CatchBoundary, useLocation, useNavigate, useRouter } from '@tanstack/react-router'
import { type KeyboardEvent, lazy, type ReactNode, Suspense, useEffect } from 'react'
import { useCommand } from '../keys/commands.ts'
import { type RawSearch, textOf } from '../search.ts'
import { Button } from '../ui/Button.tsx'
import { useMedia } from '../ui/media.ts'
import { EmptyState, LoadingState } from '../ui/states.tsx'
import { closePanel, showChat, togglePanel, usePanel } from './panel.ts'

const ChatPanel = lazy(async () => ({ default: (await import('./ChatPanel.tsx')).ChatPanel }))

/** The assistant's place on every page. What fills it loads when it is first opened. */
export function ChatDock(): ReactNode {
  const isOpen = usePanel((panel) => panel.isOpen)
  const label = `${isOpen ? 'Close' : 'Open'} the assistant`
  useCommand({ label, keys: 'mod+j', general: true, run: togglePanel })
  useLinkedChat()

  // Where the panel hides the page, a link that is followed must show.
  const { history } = useRouter()
  const hidesPage = useMedia('(width < 720px)') && isOpen
  useEffect(() => {
    if (hidesPage) return history.subscribe(({ action }) => action.type === 'PUSH' && closePanel())
  }, [history, hidesPage])

  if (!isOpen) return null
  return (
    <aside className="chat-panel" aria-label="Assistant" tabIndex={-1} onKeyDown={closeOnEscape}>
      <CatchBoundary getResetKey={() => 0} errorComponent={Broken}>
        <Suspense fallback={<LoadingState />}>
          <ChatPanel />
        </Suspense>
      </CatchBoundary>
    </aside>
  )
}

/** `?chat=ID` opens that chat. The key then leaves the address, since the panel goes its own way from there. */
function useLinkedChat(): void {
  const chatId = useLocation({ select: ({ search }) => textOf((search as RawSearch).chat)?.trim() })
  const navigate = useNavigate()
  useEffect(() => {
    if (!chatId) return
    showChat(chatId.toLowerCase())
    const search = (all: RawSearch): RawSearch => ({ ...all, chat: undefined })
    navigate({ to: '.', search, hash: true, replace: true, resetScroll: false })
  }, [chatId, navigate])
}

function closeOnEscape(event: KeyboardEvent): void {
  if (event.key !== 'Escape' || event.nativeEvent.isComposing || event.defaultPrevented) return
  if (document.querySelector('dialog:modal')) return
  event.preventDefault()
  closePanel()
}

function Broken(): ReactNode {
  return (
    <EmptyState title="The assistant could not be shown">
      <div className="actions">
        <Button onClick={() => location.reload()}>Reload the page</Button>
        <Button onClick={closePanel}>Close</Button>
      </div>
    </EmptyState>
  )
}
