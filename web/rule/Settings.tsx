import { RotateCcw } from 'lucide-react'
import { type ComponentProps, type ReactNode, useId } from 'react'
import type { RuleInfo, RuleTuning } from '../../api/types.ts'
import type { Inherited } from '../data/rules.ts'
import { IconButton } from '../ui/Button.tsx'
import { SeverityOptions } from '../ui/SeverityOptions.tsx'
import type { Draft } from './tuning.ts'

interface SettingsProps {
  rule: RuleInfo
  draft: Draft
  own: RuleTuning['options']
  inherited: Inherited
  onChange(name: string, text: string): void
}

/** Each setting with the value that holds in the draft's scope. */
export function Settings({ rule, draft, own, inherited, onChange }: SettingsProps): ReactNode {
  const id = useId()
  const row = (name: string, about: string, wider: string, control: (props: Control) => ReactNode): ReactNode => (
    <li key={name} data-own={name in own}>
      <div className="row-main">
        <label htmlFor={id + name}>{name}</label>
        <p className="muted" id={`${id}${name}-about`}>
          {about}
        </p>
      </div>
      {name in own && <IconButton icon={RotateCcw} label={`Reset to ${wider}`} onClick={() => onChange(name, '')} />}
      <div className="field">
        {control({
          id: id + name,
          'aria-describedby': `${id}${name}-about`,
          onChange: ({ target }) => onChange(name, target.value),
        })}
      </div>
    </li>
  )
  return (
    <ul className="rows rule-settings">
      {rule.options.map(({ name, description, default: usual }) => {
        const wider = String(inherited.values[name])
        return row(name, description, wider, (control) => (
          <input
            {...control}
            type="number"
            min={0}
            step={stepOf(usual)}
            placeholder={wider}
            value={draft[name] ?? String(own[name] ?? wider)}
          />
        ))
      })}
      {row(
        'severity',
        'Unless it is set, the rule grades each finding',
        inherited.severity ?? 'automatic',
        (control) => (
          <select {...control} value={String(own.severity ?? '')}>
            <option value="">{inherited.severity ? `As set: ${inherited.severity}` : 'Automatic'}</option>
            <SeverityOptions />
          </select>
        ),
      )}
      {row('enabled', 'Whether it reports anything here', inherited.enabled ? 'on' : 'off', (control) => (
        <select {...control} value={own.enabled === undefined ? '' : String(own.enabled)}>
          <option value="">{inherited.enabled ? 'On' : 'Off'}</option>
          {(!inherited.enabled || own.enabled === true) && <option value="true">Switch on</option>}
          {(inherited.enabled || own.enabled === false) && <option value="false">Switch off</option>}
        </select>
      ))}
    </ul>
  )
}

type Control = Pick<ComponentProps<'input'>, 'id' | 'aria-describedby'> & {
  onChange(event: { target: { value: string } }): void
}

/** For the arrow keys: 0.1 for a share of 0.5, and 10 for a limit of 60. */
function stepOf(usual: number): number {
  return usual > 0 ? Number(`1e${Math.floor(Math.log10(usual / 2))}`) : 1
}
