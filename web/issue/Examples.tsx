import type { ReactNode } from 'react'
import type { Example } from '../data/types.ts'
import { EvidenceLink } from '../findings/EvidenceLink.tsx'
import { MarkButtons } from '../findings/MarkButtons.tsx'
import { wasteFacts } from '../findings/waste.ts'
import { Facts } from '../ui/Facts.tsx'
import { excerpt, formatCount } from '../ui/format.ts'
import { Section } from '../ui/Section.tsx'
import { Time } from '../ui/Time.tsx'

export function Examples({ examples, total }: { examples: Example[]; total: number }): ReactNode {
  const note = `${formatCount(examples.length)} of ${formatCount(total, 'finding')}: the worst, then the newest`
  return (
    <Section title="Examples" note={note}>
      <ol className="rows">
        {examples.map((example) => (
          <li key={example.findingId}>
            <div className="row-main">
              <EvidenceLink to={example}>
                {excerpt(example.input ?? '', 120) || `Turn ${example.turnId.slice(0, 8)}`}
              </EvidenceLink>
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
