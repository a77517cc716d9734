import type { ReactNode } from 'react'
import type { RuleInfo, RuleTuning } from '../../api/types.ts'
import { Badge } from '../ui/Badge.tsx'
import { Button } from '../ui/Button.tsx'
import { Section } from '../ui/Section.tsx'
import { type Draft, describeScope, describeSettings, draftToEdit, draftToRemove, keyOf } from './tuning.ts'

interface TuningsProps {
  rule: RuleInfo
  draft: Draft
  /** The draft leaves the tuning that it edits with no setting. */
  removing: boolean
  onDraft(draft: Draft): void
}

/** Editing and removing both make a draft, so that each is previewed before it is saved. */
export function Tunings({ rule: { tunings, configured, presets }, draft, removing, onDraft }: TuningsProps): ReactNode {
  const fixed = [...presets, ...configured]
  if (fixed.length + tunings.length === 0) return null
  return (
    <Section title="Tunings" note="The narrowest wins: tool, then agent, then project">
      <ul className="rows">
        {[...fixed.entries()].map(([place, tuning]) => (
          <li key={`configured ${place}`}>
            <Tuning tuning={tuning} />
            <Badge>{place < presets.length ? 'built in' : 'config file'}</Badge>
          </li>
        ))}
        {[...tunings.entries()].map(([place, tuning]) => (
          <li key={place}>
            <Tuning tuning={tuning} />
            {draft.editing === keyOf(tuning) ? (
              <Badge tone="accent">{removing ? 'removed when you save' : 'being edited'}</Badge>
            ) : (
              <div className="actions">
                <Button variant="quiet" onClick={() => onDraft(draftToRemove(tuning))}>
                  Remove
                </Button>
                <Button onClick={() => onDraft(draftToEdit(tuning))}>Edit</Button>
              </div>
            )}
          </li>
        ))}
      </ul>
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
