import { type ReactNode, useState } from 'react'
import type { InvestigatorStatus } from '../../api/types.ts'
import { type Settings, useSaveSettings } from '../data/investigator.ts'
import { Field } from '../ui/Field.tsx'
import { FormDialog } from '../ui/FormDialog.tsx'

type Key = Exclude<keyof Settings, 'enabled'>

const FIELDS: { key: Key; label: string; hint: string; min: number; max: number; step: 1 | 'any' }[] = [
  {
    key: 'dailyUsd',
    label: 'Dollars a day',
    hint: "Holds if the model's price is known",
    min: 0,
    max: 1e6,
    step: 'any',
  },
  { key: 'dailyTokens', label: 'Tokens a day', hint: 'Holds for any model', min: 0, max: 1e12, step: 1 },
  {
    key: 'everyMinutes',
    label: 'Minutes between runs',
    hint: 'It skips a run when no turn has arrived',
    min: 1,
    max: 10_080,
    step: 'any',
  },
  { key: 'turnsPerRun', label: 'Turns to read in a run', hint: 'For each project', min: 0, max: 200, step: 1 },
]

export function SettingsDialog({ status, onClose }: { status: InvestigatorStatus; onClose(): void }): ReactNode {
  const { settings, locked } = status
  const [typed, setTyped] = useState<Partial<Record<Key, string>>>({})
  const save = useSaveSettings()
  const changed = Object.fromEntries(Object.entries(typed).map(([key, text]) => [key, Number(text)]))
  return (
    <FormDialog
      title="The investigator's settings"
      action="Save the settings"
      change={save}
      onSubmit={() => save.mutate(changed, { onSuccess: onClose })}
      onClose={onClose}
    >
      <div className="fields">
        {FIELDS.map(({ key, label, hint, ...bounds }) => (
          <Field key={key} label={label} hint={locked.includes(key) ? 'Fixed by the config file' : hint}>
            {(control) => (
              <input
                {...control}
                {...bounds}
                type="number"
                required
                readOnly={locked.includes(key)}
                value={typed[key] ?? settings[key]}
                onChange={({ target }) => setTyped({ ...typed, [key]: target.value })}
              />
            )}
          </Field>
        ))}
      </div>
    </FormDialog>
  )
}
