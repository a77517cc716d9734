import { type ReactNode, useState } from 'react'
import type { RuleInfo, RuleTuning } from '../../api/types.ts'
import { useSaveTunings } from '../data/rules.ts'
import { usePageSearch } from '../search.ts'
import { Badge } from '../ui/Badge.tsx'
import { Button } from '../ui/Button.tsx'
import { Section } from '../ui/Section.tsx'
import { Failure } from '../ui/states.tsx'
import { TuningForm } from './TuningForm.tsx'
import { describeScope, describeSettings } from './tuning.ts'

export function Tunings({ rule }: { rule: RuleInfo }): ReactNode {
  const { id, tunings, configured } = rule
  const { project } = usePageSearch()
  const save = useSaveTunings(id)
  const [editing, setEditing] = useState<number | 'new' | null>(null)
  const edit = (which: typeof editing): void => {
    save.reset()
    setEditing(which)
  }
  const formOf = (tuning: RuleTuning, place: (changed: RuleTuning) => RuleTuning[]): ReactNode => (
    <TuningForm
      rule={rule}
      tuning={tuning}
      save={save}
      onSave={(changed) => save.mutate(place(changed), { onSuccess: () => setEditing(null) })}
      onCancel={() => edit(null)}
    />
  )
  // Tunings are known by their place in the list, which must hold still while one is being changed.
  const busy = editing !== null || save.isPending
  const add = (
    <Button disabled={busy} onClick={() => edit('new')}>
      Add a tuning
    </Button>
  )

  return (
    <Section title="Tunings" note="The narrowest wins: tool, then agent, then project" actions={add}>
      {editing === null && <Failure error={save.error} />}
      {configured.length + tunings.length === 0 && editing === null ? (
        <p className="muted">
          None. A tuning changes the rule, or switches it off, for everything or for one project, agent or tool.
        </p>
      ) : (
        <ul className="rows">
          {[...configured.entries()].map(([place, tuning]) => (
            <li key={`configured ${place}`}>
              <Tuning tuning={tuning} />
              <Badge>config file</Badge>
            </li>
          ))}
          {[...tunings.entries()].map(([place, tuning]) => (
            <li key={place}>
              {editing === place ? (
                formOf(tuning, (changed) => tunings.with(place, changed))
              ) : (
                <>
                  <Tuning tuning={tuning} />
                  <div className="actions">
                    <Button disabled={busy} onClick={() => edit(place)}>
                      Edit
                    </Button>
                    <Button disabled={busy} onClick={() => save.mutate(tunings.toSpliced(place, 1))}>
                      Remove
                    </Button>
                  </div>
                </>
              )}
            </li>
          ))}
          {editing === 'new' && <li>{formOf({ project, options: {} }, (added) => [...tunings, added])}</li>}
        </ul>
      )}
    </Section>
  )
}

function Tuning({ tuning }: { tuning: RuleTuning }): ReactNode {
  return (
    <div className="row-main">
      <strong>For {describeScope(tuning)}</strong>
      <p className="muted">{describeSettings(tuning)}</p>
    </div>
  )
}
