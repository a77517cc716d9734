import type { ReactNode } from 'react'
import { Field } from './Field.tsx'

interface NameFieldProps {
  label: 'Project' | 'Agent' | 'Tool'
  /** Suggestions. Any other name will do, as it may not have sent anything yet. */
  names: string[]
  value: string
  onChange(value: string): void
}

export function NameField({ label, names, value, onChange }: NameFieldProps): ReactNode {
  return (
    <Field label={label}>
      {(control) => (
        <>
          <input
            {...control}
            list={`${control.id}-names`}
            placeholder={`Every ${label.toLowerCase()}`}
            autoCapitalize="off"
            autoComplete="off"
            spellCheck={false}
            value={value}
            onChange={({ target }) => onChange(target.value)}
          />
          <datalist id={`${control.id}-names`}>
            {names.map((name) => (
              <option key={name} value={name} />
            ))}
          </datalist>
        </>
      )}
    </Field>
  )
}
