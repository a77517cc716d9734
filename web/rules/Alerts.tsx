import { Plus } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { type AlertTarget, useAlerts } from '../data/rules.ts'
import { Button } from '../ui/Button.tsx'
import { Section } from '../ui/Section.tsx'
import { Loaded } from '../ui/states.tsx'
import { Deliveries } from './Deliveries.tsx'
import { TargetDialog } from './TargetDialog.tsx'
import { TargetRow } from './TargetRow.tsx'

export function Alerts(): ReactNode {
  const query = useAlerts()
  const [editing, setEditing] = useState<AlertTarget | 'new' | null>(null)
  const add = (
    <Button onClick={() => setEditing('new')}>
      <Plus size={14} />
      Add a target
    </Button>
  )
  return (
    <Loaded query={query}>
      {({ targets, deliveries }) => (
        <>
          <Section title="Targets" actions={add}>
            {targets.length === 0 ? (
              <p className="muted">There is no target, so nobody is told. Add a Slack channel or a signed webhook.</p>
            ) : (
              <ul className="rows">
                {targets.map((target) => (
                  <TargetRow key={target.name} target={target} onEdit={() => setEditing(target)} />
                ))}
              </ul>
            )}
          </Section>
          {targets.length + deliveries.length > 0 && <Deliveries deliveries={deliveries} />}
          {editing && (
            <TargetDialog
              target={editing === 'new' ? undefined : editing}
              taken={targets.map(({ name }) => name)}
              onClose={() => setEditing(null)}
            />
          )}
        </>
      )}
    </Loaded>
  )
}
