import './how-to-set-model.css'
import type { ReactNode } from 'react'
import { useAssistant } from '../data/chats.ts'
import { Problem } from '../ui/states.tsx'
import { Snippet } from './Snippet.tsx'

interface HowToSetModelProps {
  /** Why the model that was asked for cannot be used. */
  problem: string | null | undefined
  heading?: 'h3' | 'h4'
}

export function HowToSetModel({ problem, heading: Heading = 'h3' }: HowToSetModelProps): ReactNode {
  const ways = useAssistant().data?.howToSet ?? []
  return (
    <>
      {problem && <Problem error={problem} hint="" />}
      <p className="muted">
        Stop the server, run one of these in its terminal, and start it again. The rules work without a model.
      </p>
      <div className="model-ways">
        {ways.map(({ title, commands }) => (
          <section key={title} aria-label={title}>
            <Heading>{title}</Heading>
            <Snippet code={commands} />
          </section>
        ))}
      </div>
    </>
  )
}
