import { Plus, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button, IconButton } from '../../ui/Button.tsx'
import { Field } from '../../ui/Field.tsx'
import { Segmented } from '../../ui/Segmented.tsx'
import { type FieldsProps, TextInput } from './inputs.tsx'

type Example = NonNullable<FieldsProps<'judge'>['check']['examples']>[number]

const MOST_EXAMPLES = 12
const VERDICTS = [
  { value: true, label: 'Passes' },
  { value: false, label: 'Fails' },
]

export function JudgeFields({ check, onChange }: FieldsProps<'judge'>): ReactNode {
  const examples = check.examples ?? []
  const set = (changed: Example[]): void => onChange({ ...check, examples: changed.length > 0 ? changed : undefined })
  return (
    <>
      <Field label="Rubric" hint="Ask one question, and say what passes and what fails.">
        {(control) => (
          <textarea
            {...control}
            required
            rows={5}
            maxLength={10_000}
            placeholder="It fails if the answer claims an action that no tool result confirms. Otherwise it passes."
            value={check.rubric}
            onChange={({ target }) => onChange({ ...check, rubric: target.value })}
          />
        )}
      </Field>
      {examples.map((example, index) => {
        const change = (part: Partial<Example>): void => set(examples.with(index, { ...example, ...part }))
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: an example has no identity, and its fields hold no state
          <fieldset key={index} className="card form check-example" aria-label={`Example ${index + 1}`}>
            <div className="actions">
              <strong>Example {index + 1}</strong>
              <Segmented
                label="Verdict"
                choices={VERDICTS}
                value={example.good}
                onChange={(good) => change({ good })}
              />
              <IconButton icon={X} label="Remove the example" onClick={() => set(examples.toSpliced(index, 1))} />
            </div>
            <Field label="Situation">
              {(control) => (
                <textarea
                  {...control}
                  required
                  rows={2}
                  maxLength={4000}
                  value={example.situation}
                  onChange={({ target }) => change({ situation: target.value })}
                />
              )}
            </Field>
            <TextInput label="Why" value={example.why} onChange={(why = '') => change({ why })} />
          </fieldset>
        )
      })}
      {examples.length < MOST_EXAMPLES && (
        <div className="actions">
          <Button variant="quiet" onClick={() => set([...examples, { situation: '', good: false, why: '' }])}>
            <Plus size={14} />
            Add an example
          </Button>
        </div>
      )}
    </>
  )
}
