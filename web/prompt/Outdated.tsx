import type { ReactNode } from 'react'
import { type Prompt, usePromptText, useSavePrompt } from '../data/prompts.ts'
import { Diff } from '../payload/Diff.tsx'
import { Button } from '../ui/Button.tsx'
import { Fold } from '../ui/Fold.tsx'
import { Failure } from '../ui/states.tsx'
import { usePromptSearch } from './search.ts'

export function Outdated({ prompt: { name, inUse, formerBuiltIn } }: { prompt: Prompt }): ReactNode {
  const [builtIn, own] = [usePromptText(name, 0).data, usePromptText(name, inUse).data]
  const [, change] = usePromptSearch()
  const keep = useSavePrompt()
  if (!builtIn || !own) return null
  return (
    <section className="card prompt-outdated" aria-label="The built-in text has changed">
      <p className="notice" data-tone="medium">
        The built-in text has changed since version {inUse} was derived from it, so version {inUse} lacks those changes.
      </p>
      <Fold summary="What has changed">
        <Diff label="The built-in text, then and now" before={formerBuiltIn} after={builtIn.text} />
      </Fold>
      <Failure error={keep.error} />
      <div className="actions">
        <Button forAdmins onClick={() => change({ version: 0, form: 'edit' })}>
          Edit the new built-in text
        </Button>
        <Button forAdmins disabled={keep.isPending} onClick={() => keep.mutate({ name, text: own.text, parent: 0 })}>
          Keep version {inUse} as it is
        </Button>
      </div>
    </section>
  )
}
