import { Lock } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { InvestigatorStatus } from '../../api/types.ts'
import { useSaveSettings } from '../data/investigator.ts'
import { useCommand } from '../keys/commands.ts'
import { FormDialog } from '../ui/FormDialog.tsx'
import { formatCount, formatUsd } from '../ui/format.ts'
import { Switch } from '../ui/Switch.tsx'
import { Failure } from '../ui/states.tsx'
import { everyPhrase } from './words.ts'

/** Switching on asks first, since it costs money and sends traces away. Switching off does not. */
export function Power({ status }: { status: InvestigatorStatus }): ReactNode {
  const { settings, locked, model } = status
  const { enabled } = settings
  const [isAsking, setIsAsking] = useState(false)
  const save = useSaveSettings()
  const isFixed = locked.includes('enabled')
  const canSwitch = !isFixed && (enabled || model !== null)
  const toggle = (): void => (enabled ? save.mutate({ enabled: false }) : setIsAsking(true))
  useCommand({ label: `Switch the investigator ${enabled ? 'off' : 'on'}`, enabled: canSwitch, run: toggle })
  const state = enabled ? 'On' : 'Off'
  if (isFixed) {
    return (
      <span className="investigator-power muted">
        <Lock size={14} />
        {state}, fixed by the config file
      </span>
    )
  }
  if (!canSwitch) return null
  return (
    <div className="investigator-power">
      <Failure error={save.error} />
      <Switch checked={enabled} label="Work in the background" onChange={toggle}>
        {state}
      </Switch>
      {isAsking && <Consent status={status} onClose={() => setIsAsking(false)} />}
    </div>
  )
}

function Consent({ status, onClose }: { status: InvestigatorStatus; onClose(): void }): ReactNode {
  const { model, priced, settings } = status
  const save = useSaveSettings()
  const tokens = formatCount(settings.dailyTokens, 'token')
  return (
    <FormDialog
      title="Switch the investigator on?"
      action="Switch it on"
      change={save}
      onSubmit={() => save.mutate({ enabled: true }, { onSuccess: onClose })}
      onClose={onClose}
    >
      <p>
        <strong>It spends your money.</strong>{' '}
        {priced
          ? `It stops for the day at ${formatUsd(settings.dailyUsd)} or ${tokens}, whichever comes first.`
          : `This model's price is unknown, so no limit in dollars can hold. It stops for the day at ${tokens}.`}
      </p>
      <p>
        <strong>It sends trace content to your provider.</strong> Your users' messages, your prompts, and tools'
        arguments and results go to <code>{model}</code>.
      </p>
      <p className="muted">
        It works on all projects: when an issue is new or comes back, and {everyPhrase(settings.everyMinutes)} if turns
        have arrived.
      </p>
    </FormDialog>
  )
}
