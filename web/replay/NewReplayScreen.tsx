import { useNavigate, useSearch } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { Case } from '../../api/types.ts'
import { useApi } from '../data/hooks.ts'
import { StepList } from '../evals/StepList.tsx'
import { Field } from '../ui/Field.tsx'
import { excerpt } from '../ui/format.ts'
import { Page, PageHeader } from '../ui/Page.tsx'
import { Section } from '../ui/Section.tsx'
import { EmptyState, Loaded, WayBack } from '../ui/states.tsx'
import { OriginTrail, OtherReplays, Request } from './parts.tsx'
import { ReplayForm } from './ReplayForm.tsx'
import type { NewReplaySearch } from './search.ts'

export function NewReplayScreen(): ReactNode {
  const { turn, dataset, case: caseId } = useSearch({ from: '/replays/new' })
  return (
    <Page title="Replay">
      {turn ? (
        <OfTurn key={turn} traceId={turn} />
      ) : dataset && caseId ? (
        <OfCase key={`${dataset} ${caseId}`} name={dataset} caseId={caseId} />
      ) : (
        <EmptyState title="Choose a turn to replay">
          <p>
            Open a turn of a session, and press <strong>Replay</strong>.
          </p>
          <WayBack />
        </EmptyState>
      )}
    </Page>
  )
}

function OfTurn({ traceId }: { traceId: string }): ReactNode {
  const query = useApi('GET /api/turns/{traceId}/cases', { params: { traceId } })
  return <Loaded query={query}>{({ cases }) => <NewReplay cases={cases} dataset={null} />}</Loaded>
}

function OfCase(params: { name: string; caseId: string }): ReactNode {
  const query = useApi('GET /api/datasets/{name}/cases/{caseId}', { params })
  return <Loaded query={query}>{(found) => <NewReplay cases={[found.case]} dataset={params.name} />}</Loaded>
}

const numberOf = ({ source }: Case): number => source?.exchange ?? 1
const isFlagged = ({ expect }: Case): boolean => expect.some((check) => check.type !== 'rule' || check.rule)

function NewReplay({ cases, dataset }: { cases: Case[]; dataset: string | null }): ReactNode {
  const { exchange } = useSearch({ from: '/replays/new' })
  const navigate = useNavigate({ from: '/replays/new' })
  const replayed = cases.find((one) => numberOf(one) === exchange) ?? cases.find(isFlagged) ?? cases[0]
  if (!replayed) return null
  const choose = (number: string): unknown =>
    navigate({ search: (latest: NewReplaySearch) => ({ ...latest, exchange: Number(number) }), replace: true })
  return (
    <>
      <PageHeader title="Replay" trail={<OriginTrail turnId={replayed.source?.turnId ?? null} dataset={dataset} />}>
        <p className="muted">Try it again. A replay is scanned by the rules, and stays out of issues and figures.</p>
      </PageHeader>
      <div className="replay-sides">
        <Section title="Recorded">
          {cases.length > 1 && (
            <Field label="Request" hint={`This turn holds ${cases.length}. What came before it is given as it was.`}>
              {(control) => (
                <select {...control} value={numberOf(replayed)} onChange={({ target }) => choose(target.value)}>
                  {cases.map((one) => (
                    <option key={one.id} value={numberOf(one)}>
                      {numberOf(one)}. {isFlagged(one) && '(flagged) '}
                      {excerpt(one.input, 80)}
                    </option>
                  ))}
                </select>
              )}
            </Field>
          )}
          <div key={replayed.id}>
            <Request replayed={replayed} />
            <StepList steps={replayed.recorded} />
          </div>
        </Section>
        <Section title="What to try">
          <ReplayForm replayed={replayed} dataset={dataset} />
        </Section>
      </div>
      <OtherReplays caseId={replayed.id} />
    </>
  )
}
