import './experiments.css'
import type { ReactNode } from 'react'
import { useEvaluatorList } from '../data/evaluators.ts'
import { Badge } from '../ui/Badge.tsx'

export function EvaluatorChoice({
  chosen,
  onChange,
}: {
  chosen: string[]
  onChange(names: string[]): void
}): ReactNode {
  const evaluators = useEvaluatorList().data?.evaluators ?? []
  if (evaluators.length === 0) return null
  return (
    <fieldset className="evaluator-choice">
      <legend>
        Evaluators <span className="muted">to pass besides what each case expects</span>
      </legend>
      {evaluators.map(({ name, label, isAligned }) => (
        <label key={name}>
          <input
            type="checkbox"
            checked={chosen.includes(name)}
            onChange={({ target }) =>
              onChange(target.checked ? [...chosen, name] : chosen.filter((one) => one !== name))
            }
          />
          {name}
          {isAligned === false && <Badge tone="medium">not aligned yet</Badge>}
          <bdi className="muted truncate">{label}</bdi>
        </label>
      ))}
    </fieldset>
  )
}
