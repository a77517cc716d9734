import type { ReactNode } from 'react'
import type { Case } from '../../api/types.ts'
import { StepList } from '../evals/StepList.tsx'
import { Payload } from '../payload/Payload.tsx'
import { Fold } from '../ui/Fold.tsx'
import { formatCount } from '../ui/format.ts'
import { Section } from '../ui/Section.tsx'

/** A longer history is folded, so that the request is in view. */
const SHORT_HISTORY = 6

export function CaseBody({ one, expects }: { one: Case; expects: string[] }): ReactNode {
  const { system, history, input, recorded, tools } = one
  // A rubric is cut short in its summary.
  const checks = one.expect.map((check, index) => ({
    index,
    words: check.type === 'judge' ? `Judge: ${check.rubric}` : expects[index],
  }))
  return (
    <div className="case-layout">
      <div>
        <Section title="Conversation" note="What a replay is given">
          <div>
            {system && <StepList steps={[{ role: 'system', text: system }]} />}
            {history.length > 0 && (
              <Fold summary={formatCount(history.length, 'earlier step')} startOpen={history.length <= SHORT_HISTORY}>
                <StepList steps={history} />
              </Fold>
            )}
            <StepList steps={[{ role: 'user', text: input }]} highlight={0} />
          </div>
        </Section>
        <Section title="Recording" note="These results answer a replay's calls">
          {recorded.length > 0 ? (
            <StepList steps={recorded} />
          ) : (
            <p className="muted">Nothing is recorded, so a replay of a prompt stops if it calls a tool.</p>
          )}
        </Section>
      </div>
      <div>
        <Section title="Expected">
          <ul className="rows">
            {checks.map(({ index, words }) => (
              <li key={index} className="dataset-text">
                {words}
              </li>
            ))}
            {checks.length === 0 && <li className="muted">Nothing. Edit the case to add a check.</li>}
          </ul>
        </Section>
        {tools.length > 0 && <Tools tools={tools} />}
      </div>
    </div>
  )
}

function Tools({ tools }: Pick<Case, 'tools'>): ReactNode {
  return (
    <Section title="Tools">
      {tools.some(({ inferred }) => inferred) && (
        <p className="muted">
          The trace had no definitions, so these are inferred from its calls. A tool that was never called is missing.
        </p>
      )}
      <div>
        {tools.map(({ name, description, parameters }) => (
          <Fold key={name} summary={<span className="mono truncate">{name}</span>}>
            <div className="step-list-payloads">
              {description && <p className="dataset-text">{description}</p>}
              <Payload label="Parameters" text={JSON.stringify(parameters)} />
            </div>
          </Fold>
        ))}
      </div>
    </Section>
  )
}
