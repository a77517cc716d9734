import { type ReactNode, useState } from 'react'
import type { Experiment } from '../../api/types.ts'
import type { Comparison, Variant } from '../data/experiments.ts'
import { usePromptList, useSwitchPrompt } from '../data/prompts.ts'
import { Badge } from '../ui/Badge.tsx'
import { Button } from '../ui/Button.tsx'
import { FormDialog } from '../ui/FormDialog.tsx'
import { formatCount } from '../ui/format.ts'
import { shiftOf } from './words.ts'

interface SwitchPromptProps {
  experiment: Experiment
  variant: Variant
  comparison: Comparison | null
}

/** Every variant with a stored prompt has it, whatever its figures: the choice is a person's. */
export function SwitchPrompt({ experiment, variant: { prompt, target }, comparison }: SwitchPromptProps): ReactNode {
  const stored = usePromptList().data?.prompts.find(({ name }) => name === prompt?.name)
  const [isAsking, setAsking] = useState(false)
  const change = useSwitchPrompt()
  const version = prompt?.version ?? null
  if (!stored || version === null) return null
  const { name, inUse, kind } = stored
  const close = (): void => {
    change.reset()
    setAsking(false)
  }
  return (
    <div>
      {inUse === version ? (
        <Badge tone="accent">This version is in use</Badge>
      ) : (
        <Button forAdmins onClick={() => setAsking(true)}>
          Switch to this version
        </Button>
      )}
      {isAsking && (
        <FormDialog
          title={`Switch ${name} to version ${version}?`}
          action="Switch"
          change={change}
          onSubmit={() => change.mutate({ name, version, from: inUse }, { onSuccess: close })}
          onClose={close}
        >
          {comparison && (
            <p className="notice" data-tone={comparison.cases.broken.length > 0 ? 'medium' : 'neutral'}>
              It fixed {formatCount(comparison.cases.fixed.length, 'case')} and broke{' '}
              {formatCount(comparison.cases.broken.length)}. Quality:{' '}
              {shiftOf(comparison, 'quality').verdict.toLowerCase()}.
              {JSON.stringify(target) !== JSON.stringify(experiment.variants[0]?.target) &&
                ' It also ran against another target than the baseline, and only the prompt is switched.'}
              {experiment.done < experiment.total && ' Not all trials have been run.'}
            </p>
          )}
          <p>
            It takes the place of version {inUse}{' '}
            {kind === 'user' ? 'for all that fetch this prompt from Tracehound' : 'from the next turn on'}. You can go
            back on the prompt's page.
          </p>
        </FormDialog>
      )}
    </div>
  )
}
