import { Link, useNavigate } from '@tanstack/react-router'
import { Play, RotateCw } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Demo, isUnderWay, useDemo, useLoadDemo } from '../data/demo.ts'
import { Button } from '../ui/Button.tsx'
import { formatCount } from '../ui/format.ts'
import { Failure, Loaded, Problem } from '../ui/states.tsx'
import { useSetupSearch } from './search.ts'

export function DemoCard(): ReactNode {
  const query = useDemo()
  return (
    <section className="card setup-card" aria-label="Demo">
      <h2>{isUnderWay(query.data) ? 'Loading the demo' : 'Look around with a demo'}</h2>
      <p className="muted">
        A simulated week of a shop's support agent, with loops, slow turns and false answers to find, and an experiment
        with two fixes. It gets a project of its own, needs no key and sends no alerts.
      </p>
      <Loaded query={query}>{(demo) => <DemoState demo={demo} />}</Loaded>
    </section>
  )
}

function DemoState({ demo }: { demo: Demo }): ReactNode {
  const navigate = useNavigate()
  const { demo: following } = useSetupSearch()
  // It goes to a page of its own, because an empty screen gives way as soon as the demo's first turn lands.
  const load = useLoadDemo(async () => {
    if (!following) await navigate({ to: '/setup', search: { demo: true } })
  })
  if (isUnderWay(demo)) return <Progress demo={demo} />
  if (demo.state === 'loaded') {
    return (
      <Link to="/issues" search={{ project: demo.project }} className="button">
        Open the demo
      </Link>
    )
  }
  const Icon = demo.failure ? RotateCw : Play
  return (
    <>
      {demo.failure && <Problem error={demo.failure} hint="Trying again sends the rest. Nothing is stored twice." />}
      <Failure error={load.error} />
      <Button variant="primary" disabled={load.isPending} onClick={() => load.mutate()}>
        <Icon size={14} />
        {demo.failure ? 'Try again' : 'Load the demo'}
      </Button>
    </>
  )
}

function Progress({ demo: { state, progress } }: { demo: Demo }): ReactNode {
  const scanning = state === 'scanning'
  const [doing, unit] = state === 'evaluating' ? ['Trying two fixes', 'trial'] : ['Sending its traces', 'session']
  return (
    <div className="demo-progress">
      <progress aria-label="Loading the demo" value={scanning ? 1 : progress ? progress.done / progress.total : 0} />
      <span role="status">{scanning ? 'Checking the turns' : progress ? doing : 'Starting the agent'}…</span>
      {progress && (
        <span className="muted">
          {formatCount(progress.done)} of {formatCount(progress.total, unit)}
        </span>
      )}
    </div>
  )
}
