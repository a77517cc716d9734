import { useNavigate } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { Check } from '../../api/types.ts'
import { type Evaluator, useChooseVersion } from '../data/evaluators.ts'
import { Definition, verdictOf } from '../evaluators/parts.tsx'
import { Diff } from '../payload/Diff.tsx'
import { Button } from '../ui/Button.tsx'
import { Fold } from '../ui/Fold.tsx'
import { Section } from '../ui/Section.tsx'
import { Failure } from '../ui/states.tsx'
import { Time } from '../ui/Time.tsx'
import type { EvaluatorSearch } from './search.ts'
import { formatKappa, unitOf } from './words.ts'

const TONES = { better: 'good', worse: 'high', unclear: 'neutral' }

export function Versions({ evaluator }: { evaluator: Evaluator }): ReactNode {
  const { name, shown, versions, inUse, agreement } = evaluator
  const navigate = useNavigate({ from: '/evaluators/$name' })
  const choose = useChooseVersion(name)
  const parent = versions.find(({ version }) => version === shown.parent)
  const trial = agreement?.trial
  const actions = (
    <div className="actions">
      {shown.version !== inUse && (
        <Button forAdmins disabled={choose.isPending} onClick={() => choose.mutate(shown.version)}>
          Use this version
        </Button>
      )}
      <select
        className="button"
        aria-label="Version"
        value={shown.version}
        onChange={({ target }) =>
          navigate({ search: ({ project }: EvaluatorSearch) => ({ project, version: Number(target.value) }) })
        }
      >
        {versions.toReversed().map(({ version }) => (
          <option key={version} value={version}>
            Version {version}
            {version === inUse && ', in use'}
          </option>
        ))}
      </select>
    </div>
  )
  const note = (
    <>
      For each {unitOf(shown.check)}. {shown.alignedBy ? `Revised by ${shown.alignedBy},` : 'Saved'}{' '}
      <Time ms={shown.createdAt} />
    </>
  )
  return (
    <Section title={agreement ? 'Rubric' : 'Passes if'} note={note} actions={actions}>
      <Failure error={choose.error} />
      <Definition version={shown} />
      {trial && (
        <div className="notice" data-tone={TONES[trial.outcome]}>
          <strong>
            Kappa went from {formatKappa(trial.before)} to {formatKappa(trial.after)}.
          </strong>{' '}
          {trial.summary}
        </div>
      )}
      {shown.note && (
        <p className="muted" dir="auto">
          {shown.note}
        </p>
      )}
      {parent && (
        <div>
          <Fold summary={`What changed from version ${parent.version}`}>
            <Diff label="the check" before={textOf(parent.check)} after={textOf(shown.check)} />
          </Fold>
        </div>
      )}
    </Section>
  )
}

function textOf(check: Check): string {
  if (check.type !== 'judge') return JSON.stringify(check)
  const examples = check.examples?.map((one) => `Example (${verdictOf(one)}): ${one.situation} ${one.why}`) ?? []
  return `${[check.rubric, ...examples].join('\n')}\n`
}
