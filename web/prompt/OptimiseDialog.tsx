import { Link } from '@tanstack/react-router'
import { type ReactNode, useState } from 'react'
import type { Target } from '../../api/types.ts'
import { useDatasetList } from '../data/datasets.ts'
import { type Prompt, useOptimise } from '../data/prompts.ts'
import { TargetFields } from '../evals/TargetFields.tsx'
import { EvaluatorChoice } from '../experiments/EvaluatorChoice.tsx'
import { usePageSearch } from '../search.ts'
import { Button } from '../ui/Button.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { Field } from '../ui/Field.tsx'
import { formatCount } from '../ui/format.ts'
import { Failure, Loaded } from '../ui/states.tsx'

interface OptimiseProps {
  prompt: Prompt
  version: number
  onClose(): void
}

export function OptimiseDialog(props: OptimiseProps): ReactNode {
  const { project } = usePageSearch()
  return (
    <Dialog
      title={`Optimise version ${props.version} of ${props.prompt.name}`}
      className="prompt-dialog"
      onClose={props.onClose}
    >
      <p>
        A model rewrites the prompt from the failing cases in one half of a dataset. Both versions are then tried on the
        other half. Nothing is switched: you choose.
      </p>
      <Loaded query={useDatasetList()}>
        {({ datasets }) =>
          datasets.length > 0 ? (
            <Form {...props} datasets={datasets} />
          ) : (
            <p className="notice" data-tone="medium">
              It needs a dataset, and there is none.{' '}
              <Link to="/datasets" search={{ project }} className="link">
                Make one
              </Link>{' '}
              of turns that went wrong, and some that went well.
            </p>
          )
        }
      </Loaded>
    </Dialog>
  )
}

function Form({
  prompt,
  version,
  datasets,
  onClose,
}: OptimiseProps & { datasets: { name: string; cases: number }[] }): ReactNode {
  const [dataset, setDataset] = useState(datasets[0]?.name ?? '')
  const [target, setTarget] = useState<Target>({ type: prompt.kind === 'user' ? 'model' : 'assistant' })
  const [evaluators, setEvaluators] = useState<string[]>([])
  const [repeats, setRepeats] = useState(1)
  const [guidance, setGuidance] = useState('')
  const optimise = useOptimise(prompt.name, onClose)
  const cases = datasets.find(({ name }) => name === dataset)?.cases ?? 0
  return (
    <form
      className="form"
      onSubmit={(event) => {
        event.preventDefault()
        optimise.mutate({ dataset, version, target, evaluators, repeats, guidance })
      }}
    >
      <div className="fields">
        <Field label="Dataset" hint="It takes 4 independent cases, and 12 for a verdict.">
          {(control) => (
            <select {...control} value={dataset} onChange={(event) => setDataset(event.target.value)}>
              {datasets.map((one) => (
                <option key={one.name} value={one.name}>
                  {one.name} ({formatCount(one.cases, 'case')})
                </option>
              ))}
            </select>
          )}
        </Field>
        <Field label="Repeats" hint={`About ${formatCount(cases * (0.5 + repeats), 'replay')} in all.`}>
          {(control) => (
            <select {...control} value={repeats} onChange={(event) => setRepeats(Number(event.target.value))}>
              {[1, 2, 3, 5, 10].map((times) => (
                <option key={times}>{times}</option>
              ))}
            </select>
          )}
        </Field>
      </div>
      <TargetFields value={target} onChange={setTarget} />
      <EvaluatorChoice chosen={evaluators} onChange={setEvaluators} />
      <Field label="Guidance" hint="Optional. What the rewrite should or must not do.">
        {(control) => (
          <textarea
            {...control}
            rows={2}
            maxLength={2000}
            value={guidance}
            onChange={(event) => setGuidance(event.target.value)}
          />
        )}
      </Field>
      <Failure error={optimise.error} />
      <div className="actions">
        <Button type="submit" variant="primary" disabled={optimise.isPending}>
          Start
        </Button>
        <Button onClick={onClose}>Cancel</Button>
      </div>
    </form>
  )
}
