import { type ComponentProps, type ReactNode, useState } from 'react'
import type { Check, Json } from '../../../api/types.ts'
import { Field } from '../../ui/Field.tsx'

export interface FieldsProps<Type extends Check['type']> {
  check: Extract<Check, { type: Type }>
  onChange(check: Check): void
}

interface InputProps<Value> {
  label: string
  hint?: string
  value: Value | undefined
  /** An empty field gives undefined. */
  onChange(value: Value | undefined): void
}

type Attributes = Pick<
  ComponentProps<'input'>,
  'required' | 'placeholder' | 'list' | 'step' | 'min' | 'max' | 'className'
>

export function TextInput({ label, hint, value, onChange, ...rest }: InputProps<string> & Attributes): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <input
          {...control}
          {...rest}
          autoCapitalize="off"
          autoComplete="off"
          spellCheck={false}
          maxLength={2000}
          value={value ?? ''}
          onChange={({ target }) => onChange(target.value || undefined)}
        />
      )}
    </Field>
  )
}

export function NumberInput({ label, hint, value, onChange, ...rest }: InputProps<number> & Attributes): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <input
          {...control}
          type="number"
          min={0}
          {...rest}
          value={value ?? ''}
          onChange={({ target }) => onChange(target.value === '' ? undefined : target.valueAsNumber)}
        />
      )}
    </Field>
  )
}

type JsonObject = Record<string, Json>

/** While its text is no JSON object, it says so and the value stays as it was. */
export function ObjectInput({ label, hint, value, onChange }: InputProps<JsonObject>): ReactNode {
  const [typed, setTyped] = useState<{ text: string; of: JsonObject | undefined }>()
  const text = typed && typed.of === value ? typed.text : (JSON.stringify(value, null, 2) ?? '')
  const { problem } = readObject(text)
  return (
    <Field label={label} hint={problem ? <span className="check-problem">{problem}</span> : hint}>
      {(control) => (
        <textarea
          {...control}
          ref={(element) => element?.setCustomValidity(problem ?? '')}
          className="mono"
          rows={4}
          spellCheck={false}
          aria-invalid={problem !== undefined}
          value={text}
          onChange={({ target }) => {
            const read = readObject(target.value)
            setTyped({ text: target.value, of: read.problem ? value : read.object })
            if (!read.problem) onChange(read.object)
          }}
        />
      )}
    </Field>
  )
}

function readObject(text: string): { object?: JsonObject; problem?: string } {
  if (text.trim() === '') return {}
  try {
    const object = JSON.parse(text)
    return object && typeof object === 'object' && !Array.isArray(object)
      ? { object }
      : { problem: 'Write an object, in braces.' }
  } catch (error) {
    return { problem: `This is not JSON: ${(error as Error).message}` }
  }
}
