import { type ReactNode, useState } from 'react'
import { useProjects } from '../data/projects.ts'
import { type AlertTarget, type TargetChange, useSaveTarget } from '../data/rules.ts'
import { usePageSearch } from '../search.ts'
import { Field } from '../ui/Field.tsx'
import { FormDialog } from '../ui/FormDialog.tsx'
import { NameField } from '../ui/NameField.tsx'
import { SeverityOptions } from '../ui/SeverityOptions.tsx'

const EVENTS: Record<AlertTarget['events'][number], string> = {
  new: 'An issue is new',
  regressed: 'A resolved issue comes back',
  spike: 'An issue spikes',
  loop: 'A loop is running',
}
const KEPT = 'Saved. Leave it blank to keep it'

interface TargetDialogProps {
  /** None for a new one. */
  target: AlertTarget | undefined
  taken: string[]
  onClose(): void
}

export function TargetDialog({ target, taken, onClose }: TargetDialogProps): ReactNode {
  const save = useSaveTarget()
  const page = usePageSearch()
  const projects = useProjects().data?.map(({ project }) => project) ?? []
  const [name, setName] = useState(target?.name ?? '')
  const [type, setType] = useState(target?.type ?? 'slack')
  const [url, setUrl] = useState('')
  const [project, setProject] = useState((target ? target.project : page.project) ?? '')
  const isTaken = !target && !save.isPending && !save.isSuccess && taken.includes(name.trim().normalize())
  const keepsUrl = target?.type === type
  const keepsSecret = keepsUrl && url === ''
  // Without its hint, which is for callers of the API.
  const error = save.error && new Error(save.error.message)

  const submit = (form: FormData): void => {
    const change = {
      name: name.trim(),
      type,
      url: url || undefined,
      secret: form.get('secret') || undefined,
      project: project.trim() || null,
      minSeverity: form.get('minSeverity'),
      events: form.getAll('events'),
    }
    save.mutate(change as TargetChange & { name: string }, { onSuccess: onClose })
  }
  return (
    <FormDialog
      title={target ? `Edit ${target.name}` : 'Add a target'}
      action="Save the target"
      disabled={isTaken}
      change={{ isPending: save.isPending, error }}
      onSubmit={submit}
      onClose={onClose}
    >
      <div className="fields">
        <Field label="Name" hint={isTaken && <span className="failed">There is a target of this name already.</span>}>
          {(control) => (
            <input
              {...control}
              required
              pattern=".*[^.\s].*"
              maxLength={100}
              readOnly={Boolean(target)}
              value={name}
              onChange={(event) => setName(event.target.value)}
            />
          )}
        </Field>
        <Field label="Type">
          {(control) => (
            <select {...control} value={type} onChange={(event) => setType(event.target.value as typeof type)}>
              <option value="slack">Slack</option>
              <option value="webhook">Signed webhook</option>
            </select>
          )}
        </Field>
      </div>
      <Field label="URL" hint={`${type === 'slack' ? "An incoming webhook's address. " : ''}It is never shown again.`}>
        {(control) => (
          <input
            {...control}
            type="url"
            required={!keepsUrl}
            placeholder={keepsUrl ? KEPT : 'https://'}
            value={url}
            onChange={(event) => setUrl(event.target.value)}
          />
        )}
      </Field>
      {type === 'webhook' && (
        <Field label="Secret" hint="It signs each request, and has to be given with every new URL.">
          {(control) => (
            <input
              {...control}
              name="secret"
              type="password"
              autoComplete="new-password"
              required={!keepsSecret}
              placeholder={keepsSecret ? KEPT : ''}
            />
          )}
        </Field>
      )}
      <div className="fields">
        <NameField label="Project" names={projects} value={project} onChange={setProject} />
        <Field label="From severity">
          {(control) => (
            <select {...control} name="minSeverity" defaultValue={target?.minSeverity ?? 'medium'}>
              <SeverityOptions />
            </select>
          )}
        </Field>
      </div>
      <EventChoices chosen={target?.events ?? Object.keys(EVENTS)} />
    </FormDialog>
  )
}

function EventChoices({ chosen }: { chosen: string[] }): ReactNode {
  return (
    <fieldset className="choices">
      <legend>Tell it when</legend>
      {Object.entries(EVENTS).map(([event, words]) => (
        <label key={event}>
          <input type="checkbox" name="events" value={event} defaultChecked={chosen.includes(event)} />
          {words}
        </label>
      ))}
    </fieldset>
  )
}
