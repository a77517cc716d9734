import { ThumbsDown, ThumbsUp } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import { type Label, useVerdict } from '../data/chats.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { Failure } from '../ui/states.tsx'

/** The API's limit. */
const MAX_NOTE = 2000

interface VerdictProps {
  chatId: string
  turnId: string
  label: Label | undefined
  /** Places the thumbs. The note comes below. */
  children(thumbs: ReactNode): ReactNode
}

/** A thumb is saved at once, so a note is never needed. Pressing it again takes it back. */
export function Verdict({ chatId, turnId, label, children }: VerdictProps): ReactNode {
  const verdict = useVerdict(chatId, turnId)
  const [isNoting, setNoting] = useState(false)
  const down = useRef<HTMLButtonElement>(null)
  const shown = verdict.isPending ? verdict.variables : label

  function press(good: boolean): void {
    const isTakenBack = shown?.good === good
    verdict.mutate(isTakenBack ? null : { good })
    setNoting(!good && !isTakenBack)
  }
  function closeNote(): void {
    setNoting(false)
    down.current?.focus()
  }

  return (
    <>
      {children(
        <span className="thumbs">
          <IconButton icon={ThumbsUp} label="Helpful" aria-pressed={shown?.good === true} onClick={() => press(true)} />
          <IconButton
            ref={down}
            icon={ThumbsDown}
            label="Not helpful"
            aria-pressed={shown?.good === false}
            onClick={() => press(false)}
          />
        </span>,
      )}
      {isNoting ? (
        <NoteForm
          note={label?.note ?? ''}
          onSave={(note) => verdict.mutate({ good: false, note }, { onSuccess: closeNote })}
          onClose={closeNote}
        />
      ) : (
        shown?.good === false && (
          <p className="verdict-note">
            <span dir="auto">{shown.note}</span>
            <Button variant="quiet" onClick={() => setNoting(true)}>
              {shown.note ? 'Edit the note' : 'Add a note'}
            </Button>
          </p>
        )
      )}
      <Failure error={verdict.error} />
    </>
  )
}

interface NoteFormProps {
  note: string
  onSave(note: string): void
  onClose(): void
}

const focus = (field: HTMLInputElement | null): void => field?.focus()

function NoteForm({ note, onSave, onClose }: NoteFormProps): ReactNode {
  const [typed, setTyped] = useState(note)
  return (
    <form
      className="verdict-form"
      onSubmit={(event) => {
        event.preventDefault()
        onSave(typed)
      }}
      onKeyDown={(event) => {
        if (event.key !== 'Escape' || event.nativeEvent.isComposing) return
        // Or the whole chat would close.
        event.stopPropagation()
        onClose()
      }}
    >
      <input
        ref={focus}
        dir="auto"
        aria-label="What was wrong?"
        placeholder="What was wrong? (optional)"
        maxLength={MAX_NOTE}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <Button type="submit">Save</Button>
      <Button variant="quiet" onClick={onClose}>
        Cancel
      </Button>
    </form>
  )
}
