import type { ComponentProps, ReactNode } from 'react'
import { Field } from '../ui/Field.tsx'

interface TextFieldProps extends Omit<ComponentProps<'textarea'>, 'onChange'> {
  label: string
  hint?: string | undefined
  onChange(text: string): void
}

export function TextField({ label, hint, onChange, ...rest }: TextFieldProps): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <textarea {...control} rows={3} dir="auto" {...rest} onChange={({ target }) => onChange(target.value)} />
      )}
    </Field>
  )
}
