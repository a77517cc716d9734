import { useNavigate } from '@tanstack/react-router'
import { type ReactNode, useState } from 'react'
import { type Prompt, useDeletePrompt } from '../data/prompts.ts'
import { usePageSearch } from '../search.ts'
import { Button } from '../ui/Button.tsx'
import { CopyButton } from '../ui/CopyButton.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { formatCount } from '../ui/format.ts'
import { Section } from '../ui/Section.tsx'
import { Failure } from '../ui/states.tsx'

/** How an agent gets a user's prompt, and the way to end that. */
export function Fetching({ prompt: { name, latest } }: { prompt: Prompt }): ReactNode {
  const { project } = usePageSearch()
  const navigate = useNavigate()
  const [isAsking, setAsking] = useState(false)
  const remove = useDeletePrompt(name, () => navigate({ to: '/prompts', search: { project } }))
  const address = `${location.origin}/api/prompts/${name}/text`
  return (
    <>
      <Section title="In your agent" actions={<CopyButton text={address} label="Copy the address" />}>
        <p className="muted">A switch reaches your agent only if it fetches the version in use:</p>
        <pre className="code-block">GET {address}</pre>
      </Section>
      <div className="actions">
        <Button forAdmins variant="danger" onClick={() => setAsking(true)}>
          Delete this prompt
        </Button>
      </div>
      {isAsking && (
        <Dialog title={`Delete ${name}?`} onClose={() => setAsking(false)}>
          <p>
            This deletes its {formatCount(latest, 'version')} for good, and an agent that fetches it gets an error.
            Experiments keep their copies.
          </p>
          <Failure error={remove.error} />
          <div className="actions">
            <Button variant="danger" disabled={remove.isPending} onClick={() => remove.mutate()}>
              Delete
            </Button>
            <Button onClick={() => setAsking(false)}>Cancel</Button>
          </div>
        </Dialog>
      )}
    </>
  )
}
