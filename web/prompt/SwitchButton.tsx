import { Undo2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { type Prompt, useSwitchPrompt } from '../data/prompts.ts'
import { useCommand } from '../keys/commands.ts'
import { Button } from '../ui/Button.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { Failure } from '../ui/states.tsx'
import { Changes } from './Changes.tsx'

interface SwitchButtonProps {
  prompt: Prompt
  version: number
  isBack?: boolean
}

export function SwitchButton({ prompt: { name, kind, inUse }, version, isBack = false }: SwitchButtonProps): ReactNode {
  // As they were when it was asked: the server refuses if somebody has switched since.
  const [asked, setAsked] = useState<{ from: number; to: number } | null>(null)
  const change = useSwitchPrompt()
  const label = isBack ? `Go back to version ${version}` : 'Use this version'
  const ask = (): void => setAsked({ from: inUse, to: version })
  const close = (): void => {
    change.reset()
    setAsked(null)
  }
  useCommand({ label, keys: isBack ? 'b' : 'u', run: ask })
  return (
    <>
      <Button {...(!isBack && { variant: 'primary' })} onClick={ask}>
        {isBack && <Undo2 size={14} />}
        {label}
      </Button>
      {asked && (
        <Dialog
          title={`Switch ${name} ${isBack ? 'back ' : ''}to version ${asked.to}?`}
          className="prompt-dialog"
          onClose={close}
        >
          <p>
            {kind === 'user'
              ? 'Every agent that fetches this prompt from Tracehound gets that version from now on.'
              : 'It takes effect from the next turn on.'}
          </p>
          <Changes name={name} {...asked} />
          <Failure error={change.error} />
          <div className="actions">
            <Button
              variant="primary"
              disabled={change.isPending}
              onClick={() =>
                change.mutate({ name, version: isBack ? 'previous' : asked.to, from: asked.from }, { onSuccess: close })
              }
            >
              Switch
            </Button>
            <Button onClick={close}>Cancel</Button>
          </div>
        </Dialog>
      )}
    </>
  )
}
