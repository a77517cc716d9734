import './controls.css'
import { CalendarClock, ChevronDown } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { TIME_ZONE } from '../data/time-zone.ts'
import { ApplyForm } from './ApplyForm.tsx'
import { Field } from './Field.tsx'
import { itemsWith, Menu, type MenuItem } from './Menu.tsx'
import { Popover } from './Popover.tsx'
import { Problem } from './states.tsx'
import { describeTimeRange, readStretch, resolveTimeRange, type TimeRangeKeys } from './time-range.ts'

const PRESETS = ['15m', '1h', '24h', '7d', '30d']
const ALL_TIME: TimeRangeKeys = { from: undefined, to: undefined, last: undefined }

interface TimeRangeProps {
  value: TimeRangeKeys
  /** Gets all three keys, so that it can be spread over the old ones. */
  onChange(value: TimeRangeKeys): void
  /** Off for a screen where no keys mean a default of its own. */
  offersAllTime?: boolean
}

export function TimeRange({ value, onChange, offersAllTime = true }: TimeRangeProps): ReactNode {
  const trigger = (
    <>
      <CalendarClock size={14} />
      <span className="visually-hidden">Time range: </span>
      {describeTimeRange(value)}
      <ChevronDown size={14} className="muted" />
    </>
  )
  return (
    <Popover label="Time range" trigger={trigger}>
      {(close) => (
        <TimeRangeMenu
          value={value}
          offersAllTime={offersAllTime}
          onChange={(chosen) => {
            close()
            onChange(chosen)
          }}
        />
      )}
    </Popover>
  )
}

function TimeRangeMenu({ value, onChange, offersAllTime }: TimeRangeProps): ReactNode {
  const [typed, setTyped] = useState('')
  const [custom, setCustom] = useState(false)
  if (custom) return <CustomRange value={value} onChange={onChange} />

  const isCustom = Boolean(value.from || value.to)
  const itemOf = (last: string | undefined): MenuItem => ({
    key: last ?? 'all',
    label: describeTimeRange({ last }),
    checked: !isCustom && last === value.last,
    run: () => onChange({ ...ALL_TIME, last }),
  })
  const stretch = readStretch(typed)
  const items = stretch
    ? [itemOf(stretch.last)]
    : itemsWith(typed, [
        ...PRESETS.map(itemOf),
        ...(offersAllTime ? [itemOf(undefined)] : []),
        { key: 'custom', label: 'Custom range…', checked: isCustom, run: () => setCustom(true) },
      ])
  const note = items.length === 0 && 'Type a number and a unit: m, h, d or w.'
  return <Menu prompt="Choose, or type 3h, 14d…" typed={typed} onType={setTyped} items={items} note={note} />
}

function CustomRange({ value, onChange }: TimeRangeProps): ReactNode {
  const [initial] = useState(() => resolveTimeRange(value, Date.now()))
  const [problem, setProblem] = useState(initial.problem)

  function apply(form: FormData): void {
    const typed = { from: String(form.get('from')), to: String(form.get('to')) }
    const range = resolveTimeRange(typed, Date.now())
    if (range.problem) setProblem(range.problem)
    else onChange({ ...ALL_TIME, from: isoOf(range.from), to: isoOf(range.to) })
  }

  return (
    <ApplyForm onApply={apply}>
      <Field label="From">
        {(control) => (
          // biome-ignore lint/a11y/noAutofocus: it takes the place of the menu, which had the focus
          <input {...control} autoFocus name="from" type="datetime-local" defaultValue={localOf(initial.from)} />
        )}
      </Field>
      <Field label="To" hint={`In your time zone, ${TIME_ZONE}. Either can be empty.`}>
        {(control) => <input {...control} name="to" type="datetime-local" defaultValue={localOf(initial.to)} />}
      </Field>
      {problem && <Problem {...problem} />}
    </ApplyForm>
  )
}

function isoOf(ms: number | undefined): string | undefined {
  return ms === undefined ? undefined : new Date(ms).toISOString()
}

function localOf(ms: number | undefined): string | undefined {
  return ms === undefined ? undefined : isoOf(ms - new Date(ms).getTimezoneOffset() * 60_000)?.slice(0, 16)
}
