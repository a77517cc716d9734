import { Link, useNavigate } from '@tanstack/react-router'
import { type FormEvent, type ReactNode, useState } from 'react'
import { type Dataset, useDatasetList, useSampleCase } from '../data/datasets.ts'
import { useStartExperiment } from '../data/experiments.ts'
import { type PromptSummary, usePromptList } from '../data/prompts.ts'
import { Button } from '../ui/Button.tsx'
import { Field } from '../ui/Field.tsx'
import { formatCount } from '../ui/format.ts'
import { Section } from '../ui/Section.tsx'
import { Failure, Loaded } from '../ui/states.tsx'
import { type Draft, firstDrafts, variantOf } from './draft.ts'
import { EvaluatorChoice } from './EvaluatorChoice.tsx'
import type { ExperimentsSearch } from './search.ts'
import { VariantFields } from './VariantFields.tsx'

const MOST_VARIANTS = 6
const COUNTS = [
  { key: 'repeats', label: 'Repeats', max: 10, hint: 'Two or more show which cases are flaky' },
  { key: 'concurrency', label: 'Trials at a time', max: 8, hint: 'Fewer are kinder to a rate limit' },
] as const

interface NewExperimentProps {
  search: ExperimentsSearch
  onClose(): void
}

export function NewExperiment({ search, onClose }: NewExperimentProps): ReactNode {
  const [datasetList, promptList] = [useDatasetList(), usePromptList()]
  return (
    <Section title="New experiment">
      <Loaded query={datasetList}>
        {({ datasets }) =>
          datasets.length > 0 ? (
            <Loaded query={promptList}>
              {({ prompts }) => <Form search={search} datasets={datasets} prompts={prompts} onClose={onClose} />}
            </Loaded>
          ) : (
            <p>
              It needs cases to run on, and there are none yet. Add a turn, a session or an issue's examples to{' '}
              <Link to="/datasets" search={{ project: search.project }} className="link">
                a dataset
              </Link>{' '}
              first.
            </p>
          )
        }
      </Loaded>
    </Section>
  )
}

type FormProps = NewExperimentProps & { datasets: Dataset[]; prompts: PromptSummary[] }

function Form({ search, datasets, prompts, onClose }: FormProps): ReactNode {
  const navigate = useNavigate()
  const [name, setName] = useState('')
  const [chosen, setChosen] = useState(search.dataset ?? datasets[0]?.name)
  const [drafts, setDrafts] = useState(() => firstDrafts(search, prompts))
  const [evaluators, setEvaluators] = useState<string[]>([])
  const [counts, setCounts] = useState({ repeats: '1', concurrency: '4' })
  const start = useStartExperiment(({ experimentId }) =>
    navigate({ to: '/experiments/$experimentId', params: { experimentId }, search: { project: search.project } }),
  )
  const dataset = datasets.find((one) => one.name === chosen)
  const sample = useSampleCase(dataset)
  const [cases, repeats] = [dataset?.cases ?? 0, Number(counts.repeats)]
  const sum = [formatCount(cases, 'case'), formatCount(drafts.length, 'variant'), formatCount(repeats, 'repeat')]
  const last = drafts.at(-1) as Draft
  const hasTwins = new Set(drafts.map(({ target, prompt }) => JSON.stringify([target, prompt]))).size < drafts.length

  function submit(event: FormEvent): void {
    event.preventDefault()
    if (!dataset) return
    start.mutate({
      name: name.trim() || undefined,
      dataset: dataset.name,
      // So that it runs the number of trials that the button says.
      version: dataset.version || undefined,
      variants: drafts.map(variantOf),
      evaluators,
      repeats,
      concurrency: Number(counts.concurrency),
    })
  }

  return (
    <form className="form new-experiment" onSubmit={submit}>
      {search.prompt && !prompts.some((one) => one.name === search.prompt) && (
        <p className="notice" data-tone="medium">
          There is no prompt {search.prompt}. Choose another below.
        </p>
      )}
      <div className="fields">
        <Field
          label="Dataset"
          hint={dataset ? `Its latest version, ${dataset.version}` : `There is no dataset ${chosen}`}
        >
          {(control) => (
            <select
              {...control}
              required
              value={dataset?.name ?? ''}
              onChange={({ target }) => setChosen(target.value)}
            >
              {!dataset && <option value="">Choose one</option>}
              {datasets.map((one) => (
                <option key={one.name} value={one.name}>
                  {one.name} ({formatCount(one.cases, 'case')})
                </option>
              ))}
            </select>
          )}
        </Field>
        {COUNTS.map(({ key, label, max, hint }) => (
          <Field key={key} label={label} hint={hint}>
            {(control) => (
              <input
                {...control}
                type="number"
                required
                min={1}
                max={max}
                value={counts[key]}
                onChange={({ target }) => setCounts({ ...counts, [key]: target.value })}
              />
            )}
          </Field>
        ))}
        <Field label="Title" hint="By default, the names of its variants">
          {(control) => (
            <input {...control} maxLength={100} value={name} onChange={({ target }) => setName(target.value)} />
          )}
        </Field>
      </div>
      <div className="variant-drafts">
        {drafts.map((draft, place) => (
          <VariantFields
            key={draft.key}
            title={place === 0 ? 'Baseline' : `Variant ${place}`}
            draft={draft}
            prompts={prompts}
            sample={sample}
            onChange={(changed) => setDrafts(drafts.with(place, changed))}
            onRemove={drafts.length > 1 ? () => setDrafts(drafts.toSpliced(place, 1)) : undefined}
          />
        ))}
      </div>
      <div className="actions">
        <Button
          disabled={drafts.length >= MOST_VARIANTS}
          onClick={() => setDrafts([...drafts, { ...last, key: last.key + 1, name: '' }])}
        >
          Add a variant
        </Button>
        {hasTwins && <span className="muted">Two variants are alike, so they can differ only by chance.</span>}
      </div>
      <EvaluatorChoice chosen={evaluators} onChange={setEvaluators} />
      <Failure error={start.error} />
      <div className="actions">
        <Button type="submit" variant="primary" disabled={start.isPending}>
          Run {formatCount(cases * drafts.length * repeats, 'trial')}
        </Button>
        <Button onClick={onClose}>Cancel</Button>
        <span className="muted">{sum.join(' × ')}. Each trial is a whole turn of the agent, at its usual cost.</span>
      </div>
    </form>
  )
}
