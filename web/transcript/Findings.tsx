import './findings.css'
import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { Finding, TurnDetail } from '../../api/types.ts'
import { MarkButtons } from '../findings/MarkButtons.tsx'
import { wasteFacts } from '../findings/waste.ts'
import { usePageSearch } from '../search.ts'
import { SpanLink } from '../spans/SpanLink.tsx'
import { RuleBadge } from '../ui/Badge.tsx'
import { CappedList } from '../ui/CappedList.tsx'
import { Facts } from '../ui/Facts.tsx'
import type { Entry } from './entries.ts'
import { goToFirstMark } from './RuleBadges.tsx'
import { TimeSpent } from './TimeSpent.tsx'

export function Findings({ detail, entries }: { detail: TurnDetail; entries: Entry[] }): ReactNode {
  const shown = new Set(entries.flatMap((entry) => entry.findings))
  return (
    <CappedList label="Findings" className="findings" items={detail.findings} step={5}>
      {(finding) => (
        <FindingItem key={finding.findingId} finding={finding} detail={detail} inTranscript={shown.has(finding)} />
      )}
    </CappedList>
  )
}

interface FindingItemProps {
  finding: Finding
  detail: TurnDetail
  inTranscript: boolean
}

function FindingItem({ finding, detail, inTranscript }: FindingItemProps): ReactNode {
  const { rule, severity, message, spanIds, callIds, issueId, mark } = finding
  const { project } = usePageSearch()
  const isSlow = rule === 'slow-turn'
  const first = detail.spans.find((span) => span.spanId === spanIds[0])
  return (
    <li className="finding" data-tone={mark === 'wrong' ? 'neutral' : severity}>
      <div className="finding-head">
        <RuleBadge rule={rule} severity={severity} />
        <Facts facts={{ Severity: severity, ...wasteFacts(finding) }} />
        <MarkButtons finding={finding} />
      </div>
      <p>{message}</p>
      {isSlow && <TimeSpent detail={detail} />}
      <div className="finding-links">
        {inTranscript && (
          <button type="button" className="link" onClick={() => goToFirstMark(finding)}>
            {callIds.length > 0 ? 'Go to the calls' : 'Go to the evidence'}
          </button>
        )}
        {first && !isSlow && (
          <SpanLink span={first} className="link">
            First span
          </SpanLink>
        )}
        <Link to="/issues/$issueId" params={{ issueId }} search={{ project }} className="link">
          See the issue
        </Link>
      </div>
    </li>
  )
}
