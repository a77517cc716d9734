import { type ReactNode, useState } from 'react'
import { useFilterValues } from '../data/sessions.ts'
import { ModelMark } from '../findings/ModelMark.tsx'
import { ApplyForm } from '../ui/ApplyForm.tsx'
import { Field } from '../ui/Field.tsx'
import { formatCount } from '../ui/format.ts'
import { Menu } from '../ui/Menu.tsx'
import { Problem } from '../ui/states.tsx'
import { useSettled } from '../ui/typing.ts'
import { type RangeFilter, type ValueFilter, writeBound } from './filters.ts'
import { filterOf, type SessionsSearch, useChangeSessionsSearch, useSessionsSearch } from './search.ts'

const OFFERED = 50

export function FilterEditor({ filter, onDone }: { filter: ValueFilter | RangeFilter; onDone(): void }): ReactNode {
  const change = useChangeSessionsSearch()
  const onChange = (changes: SessionsSearch): void => {
    onDone()
    change(changes)
  }
  if (filter.kind === 'value') return <ValueMenu filter={filter} onChange={onChange} />
  return <RangeForm filter={filter} onChange={onChange} />
}

interface EditorProps<Of> {
  filter: Of
  onChange(changes: SessionsSearch): void
}

function ValueMenu({ filter, onChange }: EditorProps<ValueFilter>): ReactNode {
  const [key] = filter.keys
  const search = useSessionsSearch()
  const [typed, setTyped] = useState('')
  const containing = useSettled(typed)
  const { data, error, isPlaceholderData } = useFilterValues({ ...filterOf(search), key, containing, limit: OFFERED })
  // Until the answer for what was typed is here, Enter must not take a value that does not fit it.
  const isCurrent = containing === typed && !isPlaceholderData
  const values = (data?.values ?? []).filter(
    ({ label }) => isCurrent || label.toLowerCase().includes(typed.trim().toLowerCase()),
  )
  const items = values.map(({ value, label, sessions, byModel }) => ({
    key: value,
    label,
    icon: byModel && <ModelMark compact />,
    detail: formatCount(sessions, 'session'),
    checked: value === search[key],
    run: () => onChange({ [key]: value }),
  }))

  function note(): string | undefined {
    if (error) return error.message
    if (data?.truncated && isCurrent) return `The ${OFFERED} most common. Type to find another.`
    if (values.length > 0) return undefined
    return data && isCurrent ? `No ${typed.trim() ? 'such ' : ''}${key} in these sessions.` : 'Looking…'
  }

  return <Menu prompt={`Find ${key}…`} typed={typed} onType={setTyped} items={items} note={note()} />
}

function RangeForm({ filter: { keys, scale, meaning }, onChange }: EditorProps<RangeFilter>): ReactNode {
  const search = useSessionsSearch()
  const [problem, setProblem] = useState<{ error: string; hint: string }>()

  function apply(form: FormData): void {
    const texts = keys.map((key) => String(form.get(key)).trim())
    const unread = texts.find((text) => text && scale.read(text) === undefined)
    const [min, max] = texts.map(scale.read)
    if (unread) setProblem({ error: `Cannot read “${unread}”`, hint: `Write it like ${scale.examples}.` })
    else if (Number(min) > Number(max)) setProblem({ error: 'The least is above the most', hint: 'Swap them.' })
    else onChange({ [keys[0]]: min?.toString(), [keys[1]]: max?.toString() })
  }

  return (
    <ApplyForm onApply={apply}>
      <div className="range-fields">
        {keys.map((key, index) => (
          <Field key={key} label={index === 0 ? 'At least' : 'At most'}>
            {(control) => (
              <input
                {...control}
                // biome-ignore lint/a11y/noAutofocus: it takes the place of the menu, which had the focus
                autoFocus={index === 0}
                autoComplete="off"
                name={key}
                defaultValue={writeBound(scale, search[key])}
              />
            )}
          </Field>
        ))}
      </div>
      {problem ? (
        <Problem {...problem} />
      ) : (
        <p className="muted">
          {meaning} Write it like {scale.examples}.
        </p>
      )}
    </ApplyForm>
  )
}
