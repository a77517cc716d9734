import { Link } from '@tanstack/react-router'
import { type ReactNode, useState } from 'react'
import { type Evaluator, useSetLive } from '../data/evaluators.ts'
import { useInvestigator } from '../data/investigator.ts'
import { OWN_PROJECT, useProjects } from '../data/projects.ts'
import { NumberInput } from '../evals/check-fields/inputs.tsx'
import { usePageSearch } from '../search.ts'
import { Field } from '../ui/Field.tsx'
import { FormDialog } from '../ui/FormDialog.tsx'
import { formatCount, formatPercent, formatUsd } from '../ui/format.ts'
import { Switch } from '../ui/Switch.tsx'
import { Failure } from '../ui/states.tsx'
import { Time } from '../ui/Time.tsx'
import { unitOf } from './words.ts'

export function LiveSwitch({ evaluator }: { evaluator: Evaluator }): ReactNode {
  const [isAsking, setIsAsking] = useState(false)
  const setLive = useSetLive(evaluator.name)
  return (
    <>
      <Failure error={setLive.error} />
      <Switch checked={evaluator.live !== null} onChange={(isOn) => (isOn ? setIsAsking(true) : setLive.mutate(null))}>
        Live
      </Switch>
      {isAsking && <LiveDialog evaluator={evaluator} onClose={() => setIsAsking(false)} />}
    </>
  )
}

export function LiveNotice({ evaluator: { live, pause, shown, inUse } }: { evaluator: Evaluator }): ReactNode {
  if (!live) return null
  return (
    <p className="notice" data-tone={pause ? 'medium' : 'accent'}>
      Version {inUse} scores {formatPercent(live.share)} of the {unitOf(shown.check)}s of <bdi>{live.project}</bdi>{' '}
      since <Time ms={live.since} />.{' '}
      {pause && (
        <>
          It waits until <Time ms={pause.until} />: {pause.message}
        </>
      )}
    </p>
  )
}

function LiveDialog({ evaluator, onClose }: { evaluator: Evaluator; onClose(): void }): ReactNode {
  const { name, shown, agreement, model } = evaluator
  const names = useProjects().data?.map((one) => one.project) ?? []
  const [chosen, setChosen] = useState(usePageSearch().project)
  const [percent, setPercent] = useState<number | undefined>(agreement ? 10 : 100)
  const setLive = useSetLive(name)
  const project = chosen ?? names.find((one) => one !== OWN_PROJECT) ?? names[0] ?? ''
  const unit = unitOf(shown.check)
  return (
    <FormDialog
      title="Score live traffic"
      action="Switch it on"
      change={setLive}
      onSubmit={() => setLive.mutate({ project, share: (percent ?? 0) / 100 }, { onSuccess: onClose })}
      onClose={onClose}
    >
      <div className="fields">
        <Field label="Project">
          {(control) => (
            <select {...control} required value={project} onChange={({ target }) => setChosen(target.value)}>
              {names.map((one) => (
                <option key={one}>{one}</option>
              ))}
            </select>
          )}
        </Field>
        <NumberInput
          label={`Percent of its ${unit}s`}
          required
          min={0.01}
          max={100}
          step="any"
          value={percent}
          onChange={setPercent}
        />
      </div>
      <p className="muted">
        It scores{' '}
        {unit === 'turn' ? 'the turns that arrive from now on' : 'a session once it has been quiet for 30 minutes'}.
        {!agreement && ' A check by code is free.'}
      </p>
      {agreement && <Cost model={model} />}
    </FormDialog>
  )
}

function Cost({ model }: Pick<Evaluator, 'model'>): ReactNode {
  const settings = useInvestigator().data?.settings
  return (
    <p>
      <strong>It spends your money, and sends trace content to {model ?? 'your provider'}.</strong> It shares{' '}
      <Link to="/investigator" className="link">
        the investigator's daily budget
      </Link>
      {settings && ` of ${formatUsd(settings.dailyUsd)} or ${formatCount(settings.dailyTokens, 'token')}`}.
    </p>
  )
}
