import { ArrowRight } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import type { IssueDetail } from '../../api/types.ts'
import { EvidenceLink } from '../findings/EvidenceLink.tsx'
import { ModelMark } from '../findings/ModelMark.tsx'
import { useCommand } from '../keys/commands.ts'
import { excerpt } from '../ui/format.ts'

/** The shortest way to the evidence: the worst example that nobody has called a false alarm. */
export function Proof({ examples }: Pick<IssueDetail, 'examples'>): ReactNode {
  const card = useRef<HTMLElement>(null)
  const worst = examples.find(({ mark }) => mark !== 'wrong') ?? examples[0]
  useCommand({ label: 'See the proof', keys: 'p', run: () => card.current?.querySelector('a')?.click() })
  if (!worst) return null
  const question = excerpt(worst.input ?? '', 140)
  return (
    <section ref={card} className="card proof" aria-label="Worst example">
      <div className="row-main">
        <h2>Worst example {worst.model && <ModelMark model={worst.model} />}</h2>
        <p className="proof-message">{worst.message}</p>
        {question && (
          <p className="muted">
            Asked: “<bdi>{question}</bdi>”
          </p>
        )}
      </div>
      <EvidenceLink to={worst} className="button">
        See the proof
        <ArrowRight size={14} />
      </EvidenceLink>
    </section>
  )
}
