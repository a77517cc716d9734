import { ArrowRight } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Preview } from '../data/rules.ts'
import { EvidenceLink } from '../findings/EvidenceLink.tsx'
import { RuleLink } from '../rule-parts/RuleLink.tsx'
import { Badge, SeverityIcon } from '../ui/Badge.tsx'
import { CappedList } from '../ui/CappedList.tsx'
import { excerpt, formatCount } from '../ui/format.ts'
import { Time } from '../ui/Time.tsx'

interface PreviewResultProps {
  preview: Preview
  project: string | undefined
  outdated: boolean
}

export function PreviewResult({ preview, project, outdated }: PreviewResultProps): ReactNode {
  const { turnsChecked, complete, since, flagged, added, removed, regraded, marks, otherRules, failedRules } = preview
  if (turnsChecked === 0) return <p className="muted">No closed turn could be read to try it on.</p>
  const lost = marks.right.now - marks.right.after
  const looked = (
    <>
      In {complete ? `all ${formatCount(turnsChecked, 'closed turn')}` : formatCount(turnsChecked, 'recent turn')} of{' '}
      {project ?? 'all projects'}
      {since !== null && since > 0 && (
        <>
          , since <Time ms={since} />
        </>
      )}
      .
    </>
  )
  return (
    <>
      <div className="preview-summary" aria-live="polite" aria-busy={outdated}>
        <dl>
          <Shift label="Turns flagged" {...flagged} />
          {marks.right.now + marks.right.after > 0 && <Shift label="Marked right" {...marks.right} />}
          {marks.wrong.now + marks.wrong.after > 0 && <Shift label="Marked wrong" {...marks.wrong} />}
        </dl>
        <p className="muted">{outdated ? 'Scanning…' : looked}</p>
      </div>
      {lost > 0 && (
        <p className="notice" data-tone="medium">
          It would lose {formatCount(lost, 'finding')} that people marked right.
        </p>
      )}
      {failedRules.length > 0 && (
        <p className="notice" data-tone="medium">
          This may be off, because {failedRules.join(', ')} could not check every turn.
        </p>
      )}
      {added.turns + removed.turns === 0 && <p>No turn is newly flagged, and none is let go.</p>}
      {regraded > 0 && <p>{formatCount(regraded, 'finding')} would get another severity.</p>}
      {otherRules.map(({ rule, now, after }) => (
        <p key={rule}>
          <RuleLink ruleId={rule} /> would flag {formatCount(after, 'turn')} instead of {formatCount(now)}.
        </p>
      ))}
      <ChangedTurns title="Newly flagged" changed={added} />
      <ChangedTurns title="No longer flagged" changed={removed} stored />
    </>
  )
}

function Shift({ label, now, after }: { label: string; now: number; after: number }): ReactNode {
  return (
    <div>
      <dt>{label}</dt>
      <dd>
        <span className="muted">{formatCount(now)}</span>
        <ArrowRight size={14} aria-label="would become" role="img" />
        {formatCount(after)}
      </dd>
    </div>
  )
}

interface ChangedTurnsProps {
  title: string
  changed: Preview['added']
  /** The findings exist, so a link can name them. */
  stored?: boolean
}

function ChangedTurns({ title, changed: { turns, examples }, stored = false }: ChangedTurnsProps): ReactNode {
  if (turns === 0) return null
  return (
    <>
      <h3>
        {title}: {formatCount(turns, 'turn')}
        {examples.length < turns && `, of which ${examples.length} are listed`}
      </h3>
      <CappedList className="rows preview-turns" label={title} items={examples} step={6}>
        {({ findingId, severity, message, mark, ...evidence }) => (
          <li key={findingId} data-tone={severity}>
            <SeverityIcon severity={severity} />
            <EvidenceLink to={stored ? { ...evidence, findingId } : evidence} className="preview-link">
              {excerpt(message, 200)}
            </EvidenceLink>
            {mark && <Badge tone={mark === 'right' ? 'good' : 'neutral'}>marked {mark}</Badge>}
          </li>
        )}
      </CappedList>
    </>
  )
}
