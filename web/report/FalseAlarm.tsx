import { BellOff } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Issue, Report } from '../../api/types.ts'
import { MuteDialog } from '../issue/MuteDialog.tsx'
import { RuleLink } from '../rule-parts/RuleLink.tsx'
import { Button } from '../ui/Button.tsx'
import { excerpt } from '../ui/format.ts'
import { LONGEST_REASON } from '../ui/ReasonDialog.tsx'

export function FalseAlarm({ issue, report }: { issue: Issue; report: Report }): ReactNode {
  const [asksWhy, setAsksWhy] = useState(false)
  const reason = excerpt(`False alarm: ${report.cause}`, LONGEST_REASON)
  return (
    <div className="notice false-alarm" data-tone="medium">
      <p>
        <strong>{issue.sampled ? 'The model that found this' : 'The rule'} may be wrong.</strong> The investigator takes
        these findings for a false alarm.
      </p>
      <div className="actions">
        {issue.state !== 'muted' && (
          <Button forAdmins onClick={() => setAsksWhy(true)}>
            <BellOff size={14} />
            Mute as a false alarm
          </Button>
        )}
        {!issue.sampled && (
          <RuleLink ruleId={issue.rule} className="button">
            Tune the rule
          </RuleLink>
        )}
      </div>
      {asksWhy && <MuteDialog issue={issue} initial={reason} onClose={() => setAsksWhy(false)} />}
    </div>
  )
}
