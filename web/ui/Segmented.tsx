import './segmented.css'
import type { ReactNode } from 'react'

interface SegmentedProps<Value> {
  label: string
  choices: readonly { value: Value; label: ReactNode; title?: string }[]
  value: Value
  onChange(value: Value): void
}

/** A few choices, all in view, of which one is taken. */
export function Segmented<Value>({ label, choices, value, onChange }: SegmentedProps<Value>): ReactNode {
  return (
    <fieldset className="segmented" aria-label={label}>
      {choices.map((choice) => (
        <button
          key={String(choice.value)}
          type="button"
          title={choice.title}
          aria-pressed={choice.value === value}
          onClick={() => onChange(choice.value)}
        >
          {choice.label}
        </button>
      ))}
    </fieldset>
  )
}
