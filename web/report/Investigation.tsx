import './report.css'
import type { ReactNode } from 'react'
import type { Investigation as Found, Issue } from '../../api/types.ts'
import { useInvestigation } from '../data/reports.ts'
import { DraftCard } from '../drafts/DraftCard.tsx'
import { Fold } from '../ui/Fold.tsx'
import { formatCount } from '../ui/format.ts'
import { Section } from '../ui/Section.tsx'
import { Failure } from '../ui/states.tsx'
import { Time } from '../ui/Time.tsx'
import { CopyPrompt } from './CopyPrompt.tsx'
import { FalseAlarm } from './FalseAlarm.tsx'
import { Offer } from './Offer.tsx'
import { ReportBody } from './ReportBody.tsx'
import { useTask } from './task.tsx'
import { Verdict } from './Verdict.tsx'

type Props = { issue: Issue; found: Found }

/** What the investigator has made of an issue, and what it can be asked for. */
export function Investigation({ issue }: { issue: Issue }): ReactNode {
  const { data: found, error } = useInvestigation(issue.issueId)
  if (!found) return <Failure error={error} />
  return (
    <>
      <Reports issue={issue} found={found} />
      {issue.modelTurns > 0 && <Draft issue={issue} found={found} />}
    </>
  )
}

function Reports({ issue, found: { reports, outdated, latestJob } }: Props): ReactNode {
  const [latest, ...earlier] = reports
  const label = latest ? 'Explain again' : 'Explain this issue'
  const task = useTask({ issueId: issue.issueId, task: 'explain', label, keys: 'e', latestJob })
  if (!latest) {
    return (
      <Offer title="No report yet" task={task}>
        The investigator reads example turns, compares them with healthy ones, and reports the likely cause and a fix.
      </Offer>
    )
  }
  const actions = (
    <div className="actions">
      <CopyPrompt report={latest} />
      {task.button}
    </div>
  )
  return (
    <div className="report">
      <Section
        title="The investigator's report"
        note={<Verdict report={latest} outdated={outdated} />}
        actions={actions}
      >
        {task.status}
        {outdated && (
          <p className="notice" data-tone="medium">
            The issue has come back since this was written, so its cause may be another now.
          </p>
        )}
        {latest.verdict === 'false-alarm' && <FalseAlarm issue={issue} report={latest} />}
        <ReportBody report={latest} />
        {earlier.length > 0 && (
          <div className="report-earlier">
            <Fold summary={formatCount(earlier.length, 'earlier report')}>
              {earlier.map((report) => (
                <article key={report.reportId}>
                  <header>
                    <Time ms={report.filedAt} />
                    <Verdict report={report} />
                  </header>
                  <ReportBody report={report} />
                </article>
              ))}
            </Fold>
          </div>
        )}
      </Section>
    </div>
  )
}

function Draft({ issue, found: { draft, latestJob } }: Props): ReactNode {
  const isOffered = !draft || draft.state === 'dismissed'
  const label = draft ? 'Draft another rule' : 'Draft a rule'
  const task = useTask({ issueId: issue.issueId, task: 'draft', label, enabled: isOffered, latestJob })
  return (
    <>
      {draft && <DraftCard draft={draft} />}
      {isOffered && (
        <Offer title={issue.sampled ? 'No rule checks for this' : 'The rule misses some of these turns'} task={task}>
          A model finds it only in the turns that it reads. A rule checks every turn, at no cost. You see what a draft
          matches before you accept it.
        </Offer>
      )}
    </>
  )
}
