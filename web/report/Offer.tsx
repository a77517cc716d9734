import type { ReactNode } from 'react'
import { useAssistant } from '../data/chats.ts'
import { useInvestigator } from '../data/investigator.ts'
import { Snippet } from '../first-run/Snippet.tsx'
import { Fold } from '../ui/Fold.tsx'
import { Problem } from '../ui/states.tsx'
import type { TaskView } from './task.tsx'

/** Stands where something of the investigator's is still to be asked for. */
export function Offer({ title, task, children }: { title: string; task: TaskView; children: ReactNode }): ReactNode {
  return (
    <section className="card report-offer" aria-label={title}>
      <div>
        <div className="row-main">
          <h2>{title}</h2>
          <p className="muted">{children}</p>
        </div>
        {task.button}
      </div>
      {task.status}
      {task.needsModel && (
        <Fold summary="It needs a model. How to set one">
          <HowToSet />
        </Fold>
      )}
    </section>
  )
}

function HowToSet(): ReactNode {
  const problem = useInvestigator().data?.problem
  return (
    <>
      {problem && <Problem error={problem} hint="" />}
      <p className="muted">Stop the server, run one of these in its terminal, and start it again.</p>
      {useAssistant().data?.howToSet.map(({ title, commands }) => (
        <section key={title} aria-label={title}>
          <h3>{title}</h3>
          <Snippet code={commands} />
        </section>
      ))}
    </>
  )
}
