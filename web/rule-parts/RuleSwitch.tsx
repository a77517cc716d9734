import './rule-parts.css'
import type { ReactNode } from 'react'
import type { RuleInfo } from '../../api/types.ts'
import { useIsAdmin } from '../access/me.tsx'
import { useSwitchRule } from '../data/rules.ts'
import { usePageSearch } from '../search.ts'
import { Switch } from '../ui/Switch.tsx'

export function RuleSwitch({ rule }: { rule: RuleInfo }): ReactNode {
  const { project } = usePageSearch()
  const change = useSwitchRule(rule, project)
  const on = change.isPending ? change.variables : rule.enabled
  if (!useIsAdmin()) return <span className="rule-switch muted">{on ? 'On' : 'Off'}</span>
  return (
    <span className="rule-switch">
      <Switch
        checked={on}
        label={rule.id}
        title={`Switch ${on ? 'off' : 'on'} for ${project ?? 'all projects'}`}
        onChange={(next) => change.isPending || change.mutate(next)}
      >
        {on ? 'On' : 'Off'}
      </Switch>
      {change.error && <span role="alert">Not saved: {change.error.message}</span>}
    </span>
  )
}
