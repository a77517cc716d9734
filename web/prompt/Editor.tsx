import { type ReactNode, useDeferredValue } from 'react'
import { type Prompt, usePromptText, useSavePrompt } from '../data/prompts.ts'
import { useCommand } from '../keys/commands.ts'
import { Diff } from '../payload/Diff.tsx'
import { Button } from '../ui/Button.tsx'
import { Field } from '../ui/Field.tsx'
import { Section } from '../ui/Section.tsx'
import { Failure, Loaded } from '../ui/states.tsx'
import { useStored } from '../ui/stored.ts'
import { useOpenSaved, usePromptSearch } from './search.ts'

interface EditorProps {
  prompt: Prompt
  parent: number
}

type Draft = { text: string; note: string }

const isDraft = ({ text, note }: Draft): boolean => typeof text === 'string' && typeof note === 'string'

export function Editor({ prompt, parent }: EditorProps): ReactNode {
  return (
    <Section title={`A new version, after version ${parent}`} note="Saving does not switch to it">
      <Loaded query={usePromptText(prompt.name, parent)}>
        {({ text }) => <Form prompt={prompt} parent={parent} original={text} />}
      </Loaded>
    </Section>
  )
}

function Form({ prompt: { name, placeholders }, parent, original }: EditorProps & { original: string }): ReactNode {
  // It outlasts a reload, and a look at another version.
  const [stored, store] = useStored(`prompt-draft.${name}.${parent}`, isDraft)
  const draft = stored ?? { text: original, note: '' }
  const shown = useDeferredValue(draft.text.trim())
  const [, change] = usePromptSearch()
  const open = useOpenSaved()
  const save = useSavePrompt((saved) => {
    store(null)
    return open(saved)
  })
  const canSave = draft.text.trim() !== original && !save.isPending
  const submit = (): void => save.mutate({ name, parent, ...draft })
  useCommand({ label: 'Save the version', keys: 'mod+enter', enabled: canSave, run: submit })
  const hint = placeholders.length > 0 && `Keep ${placeholders.join(' and ')}, which Tracehound fills in.`
  return (
    <form
      className="form"
      onSubmit={(event) => {
        event.preventDefault()
        submit()
      }}
    >
      <Field label="Text" hint={hint}>
        {(control) => (
          <textarea
            {...control}
            // biome-ignore lint/a11y/noAutofocus: the person has just asked to edit it
            autoFocus
            required
            rows={20}
            className="mono prompt-text"
            value={draft.text}
            onChange={({ target }) => store({ ...draft, text: target.value })}
          />
        )}
      </Field>
      <Field label="Note">
        {(control) => (
          <input
            {...control}
            maxLength={500}
            placeholder="Why"
            autoComplete="off"
            value={draft.note}
            onChange={({ target }) => store({ ...draft, note: target.value })}
          />
        )}
      </Field>
      <Failure error={save.error} />
      <div className="actions">
        <Button type="submit" variant="primary" disabled={!canSave}>
          Save the version
        </Button>
        <Button
          onClick={() => {
            store(null)
            change({ form: undefined })
          }}
        >
          Discard
        </Button>
      </div>
      {shown !== original && <Diff label="Your changes" before={original} after={shown} />}
    </form>
  )
}
