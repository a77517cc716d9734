import type { ReactNode, RefObject } from 'react'
import type { RuleInfo } from '../../api/types.ts'
import { useProjects } from '../data/projects.ts'
import { useInherited, useSaveTunings, useScopeNames } from '../data/rules.ts'
import { Button } from '../ui/Button.tsx'
import { NameField } from '../ui/NameField.tsx'
import { Section } from '../ui/Section.tsx'
import { Failure, Problem } from '../ui/states.tsx'
import { Settings } from './Settings.tsx'
import { type Draft, type Outcome, scopeOf, withoutPaths } from './tuning.ts'

interface ThresholdsProps {
  rule: RuleInfo
  draft: Draft
  outcome: Outcome
  onChange(draft: Draft): void
  formRef: RefObject<HTMLFormElement | null>
}

export function Thresholds({ rule, draft, outcome, onChange, formRef }: ThresholdsProps): ReactNode {
  const scope = scopeOf(draft)
  const projects = useProjects().data?.map(({ project }) => project) ?? []
  const names = useScopeNames(projects.find((project) => project === scope.project)).data
  const inherited = useInherited(rule.id, scope)
  const save = useSaveTunings(rule.id)
  const replace = (changed: Draft): void => {
    save.reset()
    onChange(changed)
  }
  const set = (name: string, text: string): void => replace({ ...draft, [name]: text })
  const scopeField = (key: keyof typeof scope): { value: string; onChange(text: string): void } => ({
    value: draft[key] ?? '',
    onChange: (text) => set(key, text),
  })
  const justScope = { project: draft.project, agent: draft.agent, tool: draft.tool }
  const status = outcome.changed ? 'Saving scans stored turns again, without alerts.' : save.isSuccess && 'Saved.'

  return (
    <Section title="Thresholds" note="For the project, agent and tool below. A name may end in *">
      <form
        ref={formRef}
        className="form"
        noValidate
        onSubmit={(event) => {
          event.preventDefault()
          if (outcome.changed) save.mutate(outcome.tunings, { onSuccess: () => onChange(justScope) })
        }}
      >
        <div className="rule-scope">
          <NameField label="Project" names={projects} {...scopeField('project')} />
          <NameField label="Agent" names={names?.agents ?? []} {...scopeField('agent')} />
          <NameField label="Tool" names={names?.tools ?? []} {...scopeField('tool')} />
        </div>
        <Failure error={inherited.error} />
        {inherited.data && (
          <Settings rule={rule} draft={draft} own={outcome.options} inherited={inherited.data} onChange={set} />
        )}
        {save.error && <Problem error={withoutPaths(save.error)} hint="" />}
        <div className="actions">
          <Button type="submit" variant="primary" disabled={!outcome.changed || save.isPending}>
            Save
          </Button>
          <Button disabled={!outcome.changed && !draft.editing} onClick={() => replace({})}>
            Discard
          </Button>
          <span className="muted" aria-live="polite">
            {status}
          </span>
        </div>
      </form>
    </Section>
  )
}
