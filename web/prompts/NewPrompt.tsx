import { type ReactNode, useState } from 'react'
import { useSavePrompt } from '../data/prompts.ts'
import { useOpenSaved } from '../prompt/search.ts'
import { Field } from '../ui/Field.tsx'
import { FormDialog } from '../ui/FormDialog.tsx'
import { useStored } from '../ui/stored.ts'

const isText = (value: unknown): boolean => typeof value === 'string'

export function NewPrompt({ taken, onClose }: { taken: string[]; onClose(): void }): ReactNode {
  const [typed, setTyped] = useState('')
  // A click beside the dialog closes it, and must not cost the text.
  const [text, setText] = useStored<string>('new-prompt', isText)
  const open = useOpenSaved()
  const save = useSavePrompt((saved) => {
    setText(null)
    return open(saved)
  })
  const name = typed.trim()
  const isTaken = taken.includes(name) && !save.isPending
  return (
    <FormDialog
      title="New prompt"
      className="prompt-dialog"
      action="Save as version 1"
      disabled={isTaken}
      change={save}
      onSubmit={() => save.mutate({ name, text: text ?? '' })}
      onClose={onClose}
    >
      <Field
        label="Name"
        hint={
          isTaken ? 'There is a prompt of that name. Edit it on its page.' : 'Lower-case letters, digits and hyphens'
        }
      >
        {(control) => (
          <input
            {...control}
            required
            pattern="\s*[a-z0-9][a-z0-9_\-]*\s*"
            maxLength={64}
            autoComplete="off"
            autoCapitalize="off"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
        )}
      </Field>
      <Field label="Text">
        {(control) => (
          <textarea
            {...control}
            required
            rows={12}
            className="mono"
            dir="auto"
            value={text ?? ''}
            onChange={({ target }) => setText(target.value)}
          />
        )}
      </Field>
    </FormDialog>
  )
}
