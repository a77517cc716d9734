import { Link } from '@tanstack/react-router'
import { type ReactNode, useRef } from 'react'
import type { IssueDetail } from '../../api/types.ts'
import { EvidenceLink } from '../findings/EvidenceLink.tsx'
import { MarkButtons } from '../findings/MarkButtons.tsx'
import { ModelMark } from '../findings/ModelMark.tsx'
import { wasteFacts } from '../findings/waste.ts'
import { formatFound } from '../issues/estimate.ts'
import { useCommand } from '../keys/commands.ts'
import { usePageSearch } from '../search.ts'
import { Facts } from '../ui/Facts.tsx'
import { excerpt, formatCount } from '../ui/format.ts'
import { Section } from '../ui/Section.tsx'
import { Time } from '../ui/Time.tsx'

export function Examples({ examples, issue }: Pick<IssueDetail, 'examples' | 'issue'>): ReactNode {
  const { project } = usePageSearch()
  const list = useRef<HTMLOListElement>(null)
  const all = useRef<HTMLAnchorElement>(null)
  const move = (step: 1 | -1): void => {
    const rows = [...(list.current?.children ?? [])]
    const at = rows.findIndex((row) => row.contains(document.activeElement))
    const next = rows[at < 0 ? 0 : at + step]
    next?.querySelector('a')?.focus({ preventScroll: true })
    next?.scrollIntoView({ block: 'nearest' })
  }
  useCommand({ label: 'Next example', keys: 'j', run: () => move(1) })
  useCommand({ label: 'Previous example', keys: 'k', run: () => move(-1) })
  useCommand({ label: 'Show the affected sessions', keys: 's', run: () => all.current?.click() })

  const note = `${formatCount(examples.length)} of ${formatCount(issue.findings, 'finding')}: the worst, then the newest`
  const sessions = (
    <Link ref={all} to="/sessions" search={{ project, issue: issue.issueId }} className="link">
      {formatFound(issue, issue.sessions, 'affected session')}
    </Link>
  )
  return (
    <Section title="Examples" note={note} actions={sessions}>
      <ol ref={list} className="rows examples">
        {examples.map((example) => (
          <li key={example.findingId}>
            <div className="row-main">
              <div className="example-title">
                <EvidenceLink to={example}>
                  {excerpt(example.input ?? '', 120) || `Turn ${example.turnId.slice(0, 8)}`}
                </EvidenceLink>
                {example.model && <ModelMark model={example.model} />}
              </div>
              <p>{example.message}</p>
              <Facts facts={{ Started: <Time ms={example.startTime} />, ...wasteFacts(example) }} />
            </div>
            <MarkButtons finding={example} />
          </li>
        ))}
      </ol>
    </Section>
  )
}
