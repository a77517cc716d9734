import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { Report } from '../../api/types.ts'
import { ModelText } from '../drafts/ModelText.tsx'
import { OwnTraceLink } from '../drafts/OwnTraceLink.tsx'
import { EvidenceLink } from '../findings/EvidenceLink.tsx'
import { usePageSearch } from '../search.ts'
import { Facts } from '../ui/Facts.tsx'
import { excerpt } from '../ui/format.ts'
import { Time } from '../ui/Time.tsx'
import { QueryEvidence } from './QueryEvidence.tsx'

export function ReportBody({ report }: { report: Report }): ReactNode {
  const { happens, cause, fix, fixTarget, evidence } = report
  return (
    <div className="report-body">
      <div className="report-prose">
        <Prose title="What happens" text={happens} />
        <Prose title="Likely cause" text={cause} />
        <Prose title={`Fix to the ${fixTarget}`} text={fix} className="report-fix" />
      </div>
      <div className="report-evidence">
        <h3>Evidence</h3>
        <ul>
          {[...evidence.spans.entries()].map(([place, { turnId, spanId, name, shows }]) => (
            <li key={place}>
              <EvidenceLink to={{ turnId, spanIds: [spanId] }}>{excerpt(name, 80) || spanId}</EvidenceLink>{' '}
              <span className="muted mono">turn {turnId.slice(0, 8)}</span>
              <p dir="auto">{shows}</p>
            </li>
          ))}
          {[...evidence.queries.entries()].map(([place, query]) => (
            <QueryEvidence key={`${report.reportId} ${place}`} filed={query} />
          ))}
        </ul>
      </div>
      <Byline report={report} />
    </div>
  )
}

function Prose({ title, text, className }: { title: string; text: string; className?: string }): ReactNode {
  return (
    <div className={className}>
      <h3>{title}</h3>
      <ModelText text={text} />
    </div>
  )
}

function Byline({ report: { model, filedAt, runId, traceId } }: { report: Report }): ReactNode {
  const { project } = usePageSearch()
  return (
    <footer>
      <Facts facts={{ 'Written by': model, Filed: <Time ms={filedAt} /> }} />
      {traceId && <OwnTraceLink traceId={traceId}>Its own trace</OwnTraceLink>}
      <Link to="/runs/$runId" params={{ runId }} search={{ project }} className="link">
        Its run
      </Link>
    </footer>
  )
}
