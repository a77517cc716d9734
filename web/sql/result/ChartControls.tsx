import { type ReactNode, useId } from 'react'
import { Segmented } from '../../ui/Segmented.tsx'
import { type ChartChoice, type ChartPlan, NO_SPLIT, placesOf } from './chart-plan.ts'
import type { ColumnKind } from './values.ts'

interface ChartControlsProps {
  names: string[]
  kinds: ColumnKind[]
  plan: ChartPlan
  onChange(change: ChartChoice): void
}

const KINDS = [
  { value: 'bars', label: 'Bars' },
  { value: 'stacked', label: 'Stacked' },
  { value: 'lines', label: 'Lines' },
] as const

export function ChartControls({ names, kinds, plan, onChange }: ChartControlsProps): ReactNode {
  const id = useId()
  const { x, y, split, kind } = plan
  const numbers = placesOf(kinds, 'number')
  const axes = placesOf(kinds, 'time', 'text', 'number').filter((place) => numbers.some((other) => other !== place))
  const splits = placesOf(kinds, 'text').filter((place) => place !== x)

  const picker = (label: string, key: 'x' | 'split', places: number[]): ReactNode => (
    <div>
      <label htmlFor={id + key}>{label}</label>
      <select id={id + key} value={plan[key]} onChange={({ target }) => onChange({ [key]: Number(target.value) })}>
        {places.map((place) => (
          <option key={place} value={place}>
            {names[place] ?? 'Nothing'}
          </option>
        ))}
      </select>
    </div>
  )
  const toggled = (place: number): number[] =>
    y.includes(place) ? y.filter((other) => other !== place) : [...y, place]

  return (
    <div className="chart-controls">
      <Segmented label="Kind of chart" choices={KINDS} value={kind} onChange={(next) => onChange({ kind: next })} />
      {picker('X axis', 'x', axes)}
      {splits.length > 0 && picker('Split by', 'split', [NO_SPLIT, ...splits])}
      <fieldset aria-label="Values">
        {numbers
          .filter((place) => place !== x)
          .map((place) => (
            <label key={place}>
              <input
                type={split === NO_SPLIT ? 'checkbox' : 'radio'}
                name={id}
                checked={y.includes(place)}
                onChange={() => {
                  const next = split === NO_SPLIT ? toggled(place) : [place]
                  if (next.length > 0) onChange({ y: next })
                }}
              />
              <span className="truncate">{names[place]}</span>
            </label>
          ))}
      </fieldset>
    </div>
  )
}
