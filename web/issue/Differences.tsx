import type { ReactNode } from 'react'
import type { IssueDetail } from '../../api/types.ts'
import { formatPercent } from '../ui/format.ts'
import { Section } from '../ui/Section.tsx'

export function Differences({ differences }: Pick<IssueDetail, 'differences'>): ReactNode {
  return (
    <Section title="What sets these turns apart">
      {differences.length === 0 ? (
        <p className="muted">
          Nothing differs from the other turns by more than chance: no version, model, prompt, tool or other attribute.
          With few turns, only a stark difference can show.
        </p>
      ) : (
        <ul className="rows">
          {differences.map(({ name, text, affectedShare, othersShare }) => (
            <li key={name}>
              <p>{text}</p>
              <div className="shares" aria-hidden="true">
                <Share label="These" share={affectedShare} />
                <Share label="Others" share={othersShare} />
              </div>
            </li>
          ))}
        </ul>
      )}
    </Section>
  )
}

function Share({ label, share }: { label: string; share: number }): ReactNode {
  return (
    <div>
      {label}
      <span className="share-bar">
        <span style={{ width: `${share * 100}%` }} />
      </span>
      <span>{formatPercent(share)}</span>
    </div>
  )
}
