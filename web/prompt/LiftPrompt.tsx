import { type ReactNode, useState } from 'react'
import { OWN_PROJECT } from '../data/projects.ts'
import { useLiftPrompt, usePromptList } from '../data/prompts.ts'
import type { Turn } from '../data/types.ts'
import { useCommand } from '../keys/commands.ts'
import { Button } from '../ui/Button.tsx'
import { Field } from '../ui/Field.tsx'
import { FormDialog } from '../ui/FormDialog.tsx'
import { useOpenSaved } from './search.ts'

/** Our own agents' prompts are stored already, so for their turns it asks nothing. */
export function LiftPrompt({ turn: { turnId, project } }: { turn: Turn }): ReactNode {
  const isOwn = project === OWN_PROJECT
  const [name, setName] = useState<string | null>(null)
  const lift = useLiftPrompt(useOpenSaved())
  const label = isOwn ? 'Open its prompt' : 'Lift its prompt'
  const begin = (): void => (isOwn ? lift.mutate({ turnId }, { onError: () => setName('') }) : setName(''))
  const close = (): void => {
    lift.reset()
    setName(null)
  }
  useCommand({ label, run: begin })
  return (
    <>
      <Button disabled={lift.isPending && name === null} onClick={begin}>
        {label}
      </Button>
      {name !== null && (
        <FormDialog
          title="Lift this turn's system prompt"
          action="Lift"
          change={lift}
          onSubmit={() => lift.mutate({ turnId, name: name.trim() || undefined })}
          onClose={close}
        >
          <PromptName name={name} onChange={setName} />
        </FormDialog>
      )}
    </>
  )
}

function PromptName({ name, onChange }: { name: string; onChange(name: string): void }): ReactNode {
  const names = usePromptList().data?.prompts.flatMap((prompt) => (prompt.kind === 'user' ? prompt.name : []))
  return (
    <Field label="Name" hint="A prompt that is stored already gets a new version, unless it has this text.">
      {(control) => (
        <>
          <input
            {...control}
            list={`${control.id}-names`}
            placeholder="After the project and the agent"
            autoComplete="off"
            autoCapitalize="off"
            value={name}
            onChange={({ target }) => onChange(target.value)}
          />
          <datalist id={`${control.id}-names`}>
            {names?.map((one) => (
              <option key={one} value={one} />
            ))}
          </datalist>
        </>
      )}
    </Field>
  )
}
