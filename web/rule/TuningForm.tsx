import { type ReactNode, useEffect, useId, useRef } from 'react'
import type { RuleInfo, RuleTuning } from '../../api/types.ts'
import type { Action } from '../data/hooks.ts'
import { useProjects } from '../data/projects.ts'
import { Button } from '../ui/Button.tsx'
import { Field } from '../ui/Field.tsx'
import { Problem } from '../ui/states.tsx'
import { SeverityOptions } from './SeverityOptions.tsx'
import { readTuning, SCOPES } from './tuning.ts'

const LABELS = { project: 'Project', agent: 'Agent', tool: 'Tool' }
/** The server names an option by its path in the request, which the form does not show. */
const REQUEST_PATH = /tunings\.\d+\.(options\.)?/g

interface TuningFormProps {
  rule: RuleInfo
  tuning: RuleTuning
  save: Action<RuleTuning[]>
  onSave(tuning: RuleTuning): void
  onCancel(): void
}

export function TuningForm({ rule, tuning, save, onSave, onCancel }: TuningFormProps): ReactNode {
  const projects = useProjects().data ?? []
  const projectList = useId()
  const form = useRef<HTMLFormElement>(null)
  // The button that opened the form is disabled by now, and has lost the focus.
  useEffect(() => form.current?.querySelector('input')?.focus(), [])
  const named = (name: string): { name: string; defaultValue: string } => ({
    name,
    defaultValue: String(tuning.options[name] ?? ''),
  })

  return (
    <form
      ref={form}
      className="form"
      aria-label="Tuning"
      onSubmit={(event) => {
        event.preventDefault()
        onSave(readTuning(new FormData(event.currentTarget), rule))
      }}
    >
      <div className="fields">
        {SCOPES.map((scope) => (
          <Field key={scope} label={LABELS[scope]}>
            {(control) => (
              <input
                {...control}
                name={scope}
                defaultValue={tuning[scope]}
                placeholder={`Every ${scope}`}
                list={scope === 'project' ? projectList : undefined}
                autoCapitalize="off"
                spellCheck={false}
              />
            )}
          </Field>
        ))}
        <datalist id={projectList}>
          {projects.map(({ project }) => (
            <option key={project} value={project} />
          ))}
        </datalist>
      </div>
      <div className="fields">
        <Field label="State">
          {(control) => (
            <select {...control} {...named('enabled')}>
              <option value="">Unchanged</option>
              <option value="true">On</option>
              <option value="false">Off</option>
            </select>
          )}
        </Field>
        <Field label="Severity">
          {(control) => (
            <select {...control} {...named('severity')}>
              <option value="">Unchanged</option>
              <SeverityOptions />
            </select>
          )}
        </Field>
        {rule.options.map(({ name, description, value }) => (
          <Field key={name} label={name} hint={description}>
            {(control) => <input {...control} {...named(name)} type="number" step="any" placeholder={String(value)} />}
          </Field>
        ))}
      </div>
      {save.error && <Problem error={save.error.message.replace(REQUEST_PATH, '')} hint="" />}
      <div className="actions">
        <Button type="submit" variant="primary" disabled={save.isPending}>
          Save the tuning
        </Button>
        <Button onClick={onCancel}>Cancel</Button>
        <span className="muted">Saving scans stored turns again, without alerts.</span>
      </div>
    </form>
  )
}
