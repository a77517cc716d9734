import type { ReactNode } from 'react'
import { useAssistant } from '../data/chats.ts'
import { Snippet } from '../first-run/Snippet.tsx'
import { Section } from '../ui/Section.tsx'
import { Problem } from '../ui/states.tsx'

export function NoModel({ problem }: { problem: string | null }): ReactNode {
  const howToSet = useAssistant().data?.howToSet ?? []
  return (
    <Section title="The investigator needs a model">
      {problem && <Problem error={problem} hint="" />}
      <p className="muted">
        Stop the server, run one of these in its terminal, and start it again. The rules work without a model.
      </p>
      <div className="model-ways">
        {howToSet.map(({ title, commands }) => (
          <section key={title} aria-label={title}>
            <h3>{title}</h3>
            <Snippet code={commands} />
          </section>
        ))}
      </div>
    </Section>
  )
}
