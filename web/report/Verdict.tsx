import type { ReactNode } from 'react'
import type { Report } from '../../api/types.ts'
import { Badge } from '../ui/Badge.tsx'

export function Verdict({ report, outdated = false }: { report: Report; outdated?: boolean }): ReactNode {
  return (
    <span className="report-verdict">
      {report.verdict === 'real' ? <Badge tone="high">real problem</Badge> : <Badge tone="medium">false alarm</Badge>}
      <Badge>{report.confidence} confidence</Badge>
      {outdated && <Badge tone="medium">outdated</Badge>}
    </span>
  )
}
