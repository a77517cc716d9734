import { useParams } from '@tanstack/react-router'
import { type ReactNode, useState } from 'react'
import type { SavedReplay } from '../../api/types.ts'
import { useChange } from '../data/hooks.ts'
import { useReplay } from '../data/replays.ts'
import { callApi } from '../data/request.ts'
import { ConductView, ReplayView } from '../evals/ReplayView.tsx'
import { useCommand } from '../keys/commands.ts'
import { Button } from '../ui/Button.tsx'
import { Facts } from '../ui/Facts.tsx'
import { excerpt } from '../ui/format.ts'
import { Page, PageHeader } from '../ui/Page.tsx'
import { Section } from '../ui/Section.tsx'
import { Failure, Loaded } from '../ui/states.tsx'
import { Time } from '../ui/Time.tsx'
import { OriginTrail, OtherReplays, Request, Verdict } from './parts.tsx'
import { ReplayForm } from './ReplayForm.tsx'
import { describePrompt, describeTarget } from './words.ts'

export function ReplayScreen(): ReactNode {
  const { replayId } = useParams({ from: '/replays/$replayId' })
  return (
    <Page title="Replay">
      <Loaded query={useReplay(replayId)}>{(saved) => <Result key={replayId} saved={saved} />}</Loaded>
    </Page>
  )
}

function Result({ saved }: { saved: SavedReplay }): ReactNode {
  const { replayId, state, outcome, target, startedAt, dataset, case: replayed, recorded, trial } = saved
  const [isChanging, setChanging] = useState(false)
  const cancel = useChange(() => callApi('POST /api/replays/{replayId}/cancel', { params: { replayId } }))
  const isRunning = state === 'running'
  useCommand({
    label: 'Replay it again',
    forAdmins: true,
    keys: 'r',
    enabled: !isRunning,
    run: () => setChanging(true),
  })
  useCommand({ label: 'Cancel the replay', forAdmins: true, enabled: isRunning, run: () => cancel.mutate(undefined) })
  const action = isRunning ? (
    <Button forAdmins disabled={cancel.isPending} onClick={() => cancel.mutate(undefined)}>
      Cancel
    </Button>
  ) : (
    <Button forAdmins aria-expanded={isChanging} onClick={() => setChanging(!isChanging)}>
      Replay again
    </Button>
  )
  return (
    <>
      <PageHeader title={`Replay: ${excerpt(replayed.input, 120)}`} trail={<OriginTrail {...saved} />} actions={action}>
        <div className="replay-facts">
          <span role="status">
            <Verdict verdict={outcome ?? state} />
          </span>
          <Facts
            facts={{
              Against: describeTarget(target),
              Prompt: describePrompt(saved),
              Request: replayed.source?.exchange ?? null,
              Started: <Time ms={startedAt} />,
            }}
          />
        </div>
      </PageHeader>
      <Failure error={cancel.error} />
      {isChanging && (
        <Section title="What to try">
          <ReplayForm replayed={replayed} dataset={dataset} earlier={saved} />
        </Section>
      )}
      <Section title="The request">
        <Request replayed={replayed} />
      </Section>
      <div className="replay-sides">
        <Section title="Recorded">
          <div className="replay-view">
            <ConductView conduct={recorded} />
          </div>
        </Section>
        <Section title="Replayed">
          {trial ? (
            <ReplayView replay={trial.replay} />
          ) : (
            <p className="muted">
              {isRunning && <span className="live-dot" />}
              {isRunning ? 'It goes on if you leave this page.' : 'It was cancelled, or the server stopped meanwhile.'}
            </p>
          )}
        </Section>
      </div>
      {trial && trial.checks.length > 0 && (
        <Section title="Checks" note="One replay is one sample. An experiment tells whether a change helps.">
          <ul className="rows">
            {trial.checks.map(({ label, verdict, detail }, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: the list never changes, and two checks may read alike
              <li key={index}>
                <Verdict verdict={verdict} />
                <bdi>{label}</bdi>
                <bdi className="muted">{detail}</bdi>
              </li>
            ))}
          </ul>
        </Section>
      )}
      <OtherReplays caseId={replayed.id} besides={replayId} />
    </>
  )
}
