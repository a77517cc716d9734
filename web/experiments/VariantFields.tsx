import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Case, Target } from '../../api/types.ts'
import { OWN_PROJECT } from '../data/projects.ts'
import type { PromptSummary } from '../data/prompts.ts'
import { TargetFields } from '../evals/TargetFields.tsx'
import { IconButton } from '../ui/Button.tsx'
import { Field } from '../ui/Field.tsx'
import { type Draft, isAssistants } from './draft.ts'

interface VariantFieldsProps {
  title: string
  draft: Draft
  prompts: PromptSummary[]
  /** One of the dataset's cases, once it has loaded. */
  sample: Case | undefined
  onChange(draft: Draft): void
  onRemove: (() => void) | undefined
}

/** No prompt's name has a space. */
const OWN_TEXT = 'own text'

export function VariantFields({ title, draft, prompts, sample, onChange, onRemove }: VariantFieldsProps): ReactNode {
  const { name, target, prompt } = draft
  const stored = prompts.find((one) => one.name === prompt?.name)
  const suits = (one: PromptSummary, { type }: Target): boolean => (type === 'assistant') === isAssistants(one)
  // The prompts of our other agents mean nothing to the user's own.
  const isOffered = (one: PromptSummary): boolean =>
    suits(one, target) && (one.kind === 'user' || isAssistants(one) || sample?.source?.project === OWN_PROJECT)
  // A fix is mostly a line changed, so the text begins as the recorded one.
  const recorded = target.type === 'assistant' ? '' : (sample?.system ?? '')

  function choose(choice: string): void {
    const one = prompts.find((other) => other.name === choice)
    const own = choice === OWN_TEXT ? { text: recorded } : undefined
    onChange({ ...draft, prompt: one ? { name: one.name, version: one.latest } : own })
  }

  return (
    <fieldset className="variant-draft" aria-label={title}>
      <header>
        <strong>{title}</strong>
        {onRemove && <IconButton icon={X} label={`Remove ${title.toLowerCase()}`} onClick={onRemove} />}
      </header>
      <TargetFields
        value={target}
        onChange={(changed) =>
          onChange({ ...draft, target: changed, prompt: stored && !suits(stored, changed) ? undefined : prompt })
        }
      />
      <div className="fields">
        <Field label="Prompt">
          {(control) => (
            <select
              {...control}
              value={prompt ? (prompt.name ?? OWN_TEXT) : ''}
              onChange={({ target }) => choose(target.value)}
            >
              <option value="">{target.type === 'assistant' ? 'As it is now' : 'As recorded'}</option>
              <option value={OWN_TEXT}>A text of my own</option>
              {prompts
                .filter((one) => one === stored || isOffered(one))
                .map((one) => (
                  <option key={one.name}>{one.name}</option>
                ))}
            </select>
          )}
        </Field>
        {stored && (
          <Field label="Version">
            {(control) => (
              <select
                {...control}
                required
                value={prompt?.version}
                onChange={({ target }) =>
                  onChange({ ...draft, prompt: { name: stored.name, version: Number(target.value) } })
                }
              >
                <option value="" hidden />
                {Array.from({ length: stored.latest - stored.first + 1 }, (_, back) => stored.latest - back).map(
                  (version) => (
                    <option key={version} value={version}>
                      {version}
                      {version === stored.inUse && ' (in use)'}
                    </option>
                  ),
                )}
              </select>
            )}
          </Field>
        )}
        <Field label="Name">
          {(control) => (
            <input
              {...control}
              maxLength={100}
              placeholder="By what sets it apart"
              value={name}
              onChange={({ target }) => onChange({ ...draft, name: target.value })}
            />
          )}
        </Field>
      </div>
      {prompt?.text !== undefined && (
        <Field label="Text" hint="It takes the place of the whole system prompt, in every case">
          {(control) => (
            <textarea
              {...control}
              required
              className="mono"
              rows={8}
              dir="auto"
              value={prompt.text}
              onChange={({ target }) => onChange({ ...draft, prompt: { text: target.value } })}
            />
          )}
        </Field>
      )}
    </fieldset>
  )
}
