import { type ReactNode, useState } from 'react'
import { type Memory, useMemory, useSaveMemory } from '../data/chats.ts'
import { Button } from '../ui/Button.tsx'
import { Field } from '../ui/Field.tsx'
import { Fold } from '../ui/Fold.tsx'
import { formatCount } from '../ui/format.ts'
import { Failure, Loaded } from '../ui/states.tsx'
import { changePanel, type Edit, readPanel, usePanel } from './panel.ts'

const PARTS = {
  text: {
    label: 'Notes',
    hint: 'The assistant reads these before each answer, and brings them up to date after it.',
    placeholder: 'Nothing yet. For example: I look after the checkout agent, and care most about latency.',
    clearing: 'Clear',
  },
  instructions: {
    label: 'Instructions for their writer',
    hint: 'What is worth noting from a chat, and what is not.',
    placeholder: 'Left empty, the default comes back.',
    clearing: 'Reset',
  },
}

export function MemoryView(): ReactNode {
  return (
    <div className="chat-body">
      <Loaded query={useMemory()}>
        {(memory) => (
          <div className="chat-thread">
            <Editor part="text" memory={memory} blank="" />
            <Editor part="instructions" memory={memory} blank={memory.defaultInstructions} />
          </div>
        )}
      </Loaded>
    </div>
  )
}

interface EditorProps {
  part: keyof typeof PARTS
  memory: Memory
  /** What it holds once it is cleared. */
  blank: string
}

/** It shows what is stored until something is typed, and from then on only what is typed. */
function Editor({ part, memory, blank }: EditorProps): ReactNode {
  const { label, hint, placeholder, clearing } = PARTS[part]
  const stored = memory[part]
  const edit = usePanel((panel) => panel.edits[part])
  const saving = useSaveMemory()
  const [cleared, setCleared] = useState<string>()
  const setEdit = (next: Edit | undefined): void => changePanel({ edits: { ...readPanel().edits, [part]: next } })
  const shown = edit?.typed ?? stored
  const length = shown.trim().length
  const isTooLong = length > memory.maxLength

  async function save(text: string, over: Edit | undefined): Promise<void> {
    const saved = await saving.mutateAsync({ [part]: text }).catch(() => undefined)
    if (!saved) return
    // More may have been typed in the meantime.
    const latest = readPanel().edits[part]
    setEdit(latest && latest !== over ? { typed: latest.typed, began: saved[part] } : undefined)
  }
  function clear(): void {
    setCleared(stored)
    save('', undefined)
  }

  return (
    <section className="memory-editor" aria-label={label}>
      <Field label={label} hint={hint}>
        {(control) => (
          <textarea
            {...control}
            rows={10}
            dir="auto"
            placeholder={placeholder}
            aria-invalid={isTooLong}
            value={shown}
            onChange={({ target: { value } }) =>
              setEdit(value === stored ? undefined : { typed: value, began: edit?.began ?? stored })
            }
          />
        )}
      </Field>
      {edit && edit.began !== stored && !saving.isPending && (
        <div className="notice" data-tone="medium">
          <p role="status">This was changed while you were typing. Saving replaces that change.</p>
          <Fold summary="Show what is stored now">
            <p className="work-said">{stored || 'Nothing.'}</p>
          </Fold>
        </div>
      )}
      <Failure error={saving.error} />
      <div className="actions">
        <Button variant="primary" disabled={!edit || isTooLong || saving.isPending} onClick={() => save(shown, edit)}>
          Save
        </Button>
        {edit ? (
          <Button onClick={() => setEdit(undefined)}>Discard changes</Button>
        ) : stored === blank && cleared !== undefined ? (
          <Button onClick={() => save(cleared, undefined)}>Undo</Button>
        ) : (
          <Button disabled={stored === blank} onClick={clear}>
            {clearing}
          </Button>
        )}
        <span className="muted" role="status">
          {saving.isSuccess && !edit && 'Saved'}
        </span>
        <span className="memory-count" data-tone={isTooLong ? 'high' : 'neutral'}>
          {formatCount(length)} of {formatCount(memory.maxLength)}
        </span>
      </div>
    </section>
  )
}
