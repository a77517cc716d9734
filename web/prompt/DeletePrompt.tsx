import { useNavigate } from '@tanstack/react-router'
import { Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { type Prompt, useDeletePrompt } from '../data/prompts.ts'
import { usePageSearch } from '../search.ts'
import { IconButton } from '../ui/Button.tsx'
import { FormDialog } from '../ui/FormDialog.tsx'
import { formatCount } from '../ui/format.ts'

export function DeletePrompt({ prompt: { name, latest } }: { prompt: Prompt }): ReactNode {
  const { project } = usePageSearch()
  const navigate = useNavigate()
  const [isAsking, setAsking] = useState(false)
  const remove = useDeletePrompt(name, () => navigate({ to: '/prompts', search: { project } }))
  return (
    <>
      <IconButton icon={Trash2} label="Delete the prompt" onClick={() => setAsking(true)} />
      {isAsking && (
        <FormDialog
          title={`Delete ${name}?`}
          action="Delete for good"
          variant="danger"
          change={remove}
          onSubmit={() => remove.mutate()}
          onClose={() => setAsking(false)}
        >
          <p>
            This deletes its {formatCount(latest, 'version')} for good, and an agent that fetches it gets an error.
            Experiments keep their copies.
          </p>
        </FormDialog>
      )}
    </>
  )
}
