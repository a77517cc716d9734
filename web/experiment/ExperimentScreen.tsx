import './experiment.css'
import { Link, useParams } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { Experiment, Results } from '../../api/types.ts'
import { ForAdmins } from '../access/me.tsx'
import { useResults } from '../data/experiments.ts'
import { usePageSearch } from '../search.ts'
import { Facts } from '../ui/Facts.tsx'
import { formatCount } from '../ui/format.ts'
import { Page, PageHeader } from '../ui/Page.tsx'
import { Loaded } from '../ui/states.tsx'
import { Time } from '../ui/Time.tsx'
import { Trail } from '../ui/Trail.tsx'
import { Actions } from './Actions.tsx'
import { Cases } from './Cases.tsx'
import { Plot } from './Plot.tsx'
import { Progress } from './Progress.tsx'
import { Variants } from './Variants.tsx'

export function ExperimentScreen(): ReactNode {
  const { experimentId } = useParams({ from: '/experiments/$experimentId' })
  const query = useResults(experimentId)
  return (
    <Page title={query.data?.experiment.name ?? 'Experiment'}>
      <Loaded query={query}>{(results) => <ExperimentView key={experimentId} results={results} />}</Loaded>
    </Page>
  )
}

function ExperimentView({ results }: { results: Results }): ReactNode {
  const { experiment } = results
  const { name, dataset, version, cases, families, repeats, evaluators, startedAt } = experiment
  const { project } = usePageSearch()
  return (
    <>
      <PageHeader
        title={name}
        trail={<Trail to="/experiments" list="Experiments" item="Experiment" />}
        actions={
          <ForAdmins>
            <Actions experiment={experiment} />
          </ForAdmins>
        }
      >
        <div className="experiment-facts">
          <Progress experiment={experiment} />
          <Facts
            facts={{
              Dataset: (
                <Link to="/datasets/$name" params={{ name: dataset }} search={{ project, version }} className="link">
                  {dataset} v{version}
                </Link>
              ),
              Cases: `${formatCount(cases)}${families < cases ? `, ${formatCount(families)} independent` : ''}`,
              Repeats: repeats,
              Evaluators: evaluators.map((one) => `${one.name} v${one.version}`).join(', ') || null,
              Started: <Time ms={startedAt} />,
            }}
          />
        </div>
      </PageHeader>
      <Caveats experiment={experiment} />
      <Variants results={results} />
      <Cases results={results} />
      <Plot results={results} />
    </>
  )
}

function Caveats({ experiment: { state, note, done, total, unaligned } }: { experiment: Experiment }): ReactNode {
  const { project } = usePageSearch()
  return (
    <>
      {note && (
        <div className="notice problem" data-tone="medium" role="status">
          <strong>It stopped. Resume it to go on.</strong>
          <p>{note}</p>
        </div>
      )}
      {done < total && (
        <p className="notice" data-tone="neutral">
          These figures are of the trials so far.
          {state === 'running' && ' Let it finish: to stop when they look good overstates a difference.'}
        </p>
      )}
      {unaligned.length > 0 && (
        <div className="notice problem" data-tone="medium">
          <strong>Quality rests on a judge that is not aligned yet</strong>
          <p>
            <bdi>{unaligned.join('; ')}</bdi> had not been shown to agree with people when this began. Read the
            transcripts, or{' '}
            <Link to="/evaluators" search={{ project }} className="link">
              hold the judge to your own labels
            </Link>
            .
          </p>
        </div>
      )}
    </>
  )
}
