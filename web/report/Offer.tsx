import type { ReactNode } from 'react'
import { useInvestigator } from '../data/investigator.ts'
import { HowToSetModel } from '../first-run/HowToSetModel.tsx'
import { Fold } from '../ui/Fold.tsx'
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
  return <HowToSetModel problem={useInvestigator().data?.problem} />
}
