import './chat.css'
import { ArrowLeft, Brain, History, SquarePen, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useCommand } from '../keys/commands.ts'
import { IconButton } from '../ui/Button.tsx'
import { Chat } from './Chat.tsx'
import { ChatList } from './ChatList.tsx'
import { MemoryView } from './MemoryView.tsx'
import { changePanel, closePanel, type Panel, showChat, usePanel } from './panel.ts'

const TITLES = { chat: 'Assistant', history: 'Earlier chats', memory: 'Memory' }

export function ChatPanel(): ReactNode {
  const view = usePanel((panel) => panel.view)
  const chatId = usePanel((panel) => panel.chatId)
  const toggle = (to: Panel['view']): void => (view === to ? showChat(chatId) : changePanel({ view: to }))
  useCommand({ label: 'Begin a new chat', general: true, run: () => showChat(null) })
  return (
    <>
      <header className="chat-header">
        {view !== 'chat' && <IconButton icon={ArrowLeft} label="Back to the chat" onClick={() => showChat(chatId)} />}
        <h2>{TITLES[view]}</h2>
        <IconButton icon={SquarePen} label="New chat" onClick={() => showChat(null)} />
        <IconButton
          icon={History}
          label={TITLES.history}
          aria-pressed={view === 'history'}
          onClick={() => toggle('history')}
        />
        <IconButton
          icon={Brain}
          label={TITLES.memory}
          aria-pressed={view === 'memory'}
          onClick={() => toggle('memory')}
        />
        <IconButton icon={X} label="Close the assistant" onClick={closePanel} />
      </header>
      {view === 'chat' && <Chat key={chatId} chatId={chatId} />}
      {view === 'history' && <ChatList current={chatId} />}
      {view === 'memory' && <MemoryView />}
    </>
  )
}
