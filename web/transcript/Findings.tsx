import './findings.css'
import type { ReactNode } from 'react'
import type { Finding, TurnDetail } from '../../api/types.ts'
import { SpanLink } from '../spans/SpanLink.tsx'
import { RuleBadge } from '../ui/Badge.tsx'
import { CappedList } from '../ui/CappedList.tsx'
import { Facts } from '../ui/Facts.tsx'
import { formatCount, formatDuration, formatUsd } from '../ui/format.ts'
import { goToFirstMark } from './RuleBadges.tsx'
import { TimeSpent } from './TimeSpent.tsx'

export function Findings({ detail }: { detail: TurnDetail }): ReactNode {
  return (
    <CappedList label="Findings" className="findings" items={detail.findings} step={5}>
      {(finding) => <FindingItem key={finding.findingId} finding={finding} detail={detail} />}
    </CappedList>
  )
}

function FindingItem({ finding, detail }: { finding: Finding; detail: TurnDetail }): ReactNode {
  const { rule, severity, message, spanIds, callIds, wastedMs, wastedTokens, wastedUsd } = finding
  const isSlow = rule === 'slow-turn'
  const first = detail.spans.find((span) => span.spanId === spanIds[0])
  // A slow turn wastes time alone, which is not the same as an unknown sum of money.
  const spent = !isSlow || wastedTokens !== null
  return (
    <li className="finding" data-tone={severity}>
      <div className="finding-head">
        <RuleBadge rule={rule} severity={severity} />
        <Facts
          facts={{
            Severity: severity,
            'Time wasted': formatDuration(wastedMs),
            'Tokens wasted': spent ? formatCount(wastedTokens) : null,
            'Money wasted': spent ? formatUsd(wastedUsd) : null,
          }}
        />
        <div className="finding-links">
          {callIds.length > 0 && (
            <button type="button" className="link" onClick={() => goToFirstMark(finding)}>
              Go to the calls
            </button>
          )}
          {first && !isSlow && (
            <SpanLink span={first} className="link">
              First span
            </SpanLink>
          )}
        </div>
      </div>
      <p>{message}</p>
      {isSlow && <TimeSpent detail={detail} />}
    </li>
  )
}
