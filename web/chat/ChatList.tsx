import { Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { type ChatSummary, useChats, useDeleteChat } from '../data/chats.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { CopyButton } from '../ui/CopyButton.tsx'
import { FormDialog } from '../ui/FormDialog.tsx'
import { EmptyState, Loaded } from '../ui/states.tsx'
import { Time } from '../ui/Time.tsx'
import { changePanel, showChat } from './panel.ts'

export function ChatList({ current }: { current: string | null }): ReactNode {
  const [doomed, setDoomed] = useState<ChatSummary>()
  const deleting = useDeleteChat((chatId) => {
    if (chatId === current) changePanel({ chatId: null })
    setDoomed(undefined)
  })
  const close = (): void => {
    deleting.reset()
    setDoomed(undefined)
  }
  return (
    <div className="chat-body">
      <Loaded query={useChats()}>
        {({ chats }) =>
          chats.length === 0 ? (
            <EmptyState title="No chats yet">
              <Button onClick={() => showChat(null)}>Ask a question</Button>
            </EmptyState>
          ) : (
            <ul className="chat-list">
              {chats.map((chat) => (
                <li key={chat.chatId}>
                  <button type="button" aria-current={chat.chatId === current} onClick={() => showChat(chat.chatId)}>
                    <bdi className="truncate">{chat.title}</bdi>
                    <span className="muted">
                      {chat.running && <span className="live-dot" />}
                      {chat.running ? 'Answering' : <Time ms={chat.updatedAt} />}
                    </span>
                  </button>
                  <CopyButton
                    text={`${location.origin}/issues?chat=${chat.chatId}`}
                    label={`Copy a link to “${chat.title}”`}
                  />
                  <IconButton icon={Trash2} label={`Delete “${chat.title}”`} onClick={() => setDoomed(chat)} />
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      {doomed && (
        <FormDialog
          title="Delete this chat?"
          action="Delete for good"
          variant="danger"
          change={deleting}
          onSubmit={() => deleting.mutate(doomed.chatId)}
          onClose={close}
        >
          <p>
            “<bdi>{doomed.title}</bdi>” will be gone for good. Its traces stay, and so does what the memory has noted.
          </p>
        </FormDialog>
      )}
    </div>
  )
}
