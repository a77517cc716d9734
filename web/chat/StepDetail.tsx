import { useMutation } from '@tanstack/react-query'
import { Link } from '@tanstack/react-router'
import { RotateCw, SquareTerminal } from 'lucide-react'
import type { ReactNode } from 'react'
import { callApi } from '../data/request.ts'
import { usePageSearch } from '../search.ts'
import { addressOf } from '../sql/search.ts'
import { Button } from '../ui/Button.tsx'
import { CopyButton } from '../ui/CopyButton.tsx'
import { Fold } from '../ui/Fold.tsx'
import { formatCount, formatTime } from '../ui/format.ts'
import { Failure } from '../ui/states.tsx'
import type { Step, View } from './exchanges.ts'
import { usePanel } from './panel.ts'
import { objectIn } from './step-words.ts'
import { TableCard } from './views.tsx'

/** What a tool was given, and what came of it. */
export function StepDetail({ step: { done, arguments: written } }: { step: Step }): ReactNode {
  const given = objectIn(written)
  const failure = done?.ok === false ? objectIn(done.text) : undefined
  const sql = typeof given?.sql === 'string' ? given.sql : undefined
  return (
    <div className="step-detail">
      {done?.view ? (
        <Query view={done.view} />
      ) : (
        <Code label="Arguments" text={sql ?? (given ? JSON.stringify(given, null, 2) : written)} />
      )}
      {failure && (
        <div className="notice problem" data-tone="high">
          <strong>{String(failure.error)}</strong>
          <p>{String(failure.hint ?? '')}</p>
        </div>
      )}
      {done && !failure && (
        <div>
          <Fold summary={done.handle ? 'The preview that the model saw' : 'What the model saw'} startOpen={!done.view}>
            <Code label="Result" text={done.text} />
          </Fold>
        </div>
      )}
    </div>
  )
}

function Code({ label, text }: { label: string; text: string }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which a keyboard must be able to do
    <section className="step-code" aria-label={label} tabIndex={0}>
      <pre className="code-block">{text}</pre>
    </section>
  )
}

function Query({ view }: { view: View }): ReactNode {
  const { sql } = view
  const { project } = usePageSearch()
  const rerun = useMutation({ mutationFn: () => callApi('POST /api/sql', { body: { sql } }) })
  const { data } = rerun
  return (
    <>
      <Code label="Query" text={sql} />
      <TableCard key={data ? rerun.submittedAt : 0} table={data ? { ...data, rowCount: data.rows.length } : view} />
      <Failure error={rerun.error} />
      <div className="actions">
        <RunAgain rerun={rerun} />
        <Link to="/sql" {...addressOf(sql, { project })} className="button">
          <SquareTerminal size={14} />
          Open in SQL
        </Link>
        <CopyButton text={sql} label="Copy the query" />
      </div>
      <p className="step-note" role="status">
        {rerun.isPending && 'Running…'}
        {data &&
          `Run again on ${formatTime(rerun.submittedAt)}: ${data.truncated ? 'cut off after ' : ''}${formatCount(data.rows.length, 'row')}. The answer rests on the earlier result.`}
      </p>
    </>
  )
}

/** For a step that has no query of its own. */
export function Rerun({ step: { callId } }: { step: Step }): ReactNode {
  const chatId = usePanel((panel) => panel.chatId) ?? ''
  const rerun = useMutation({
    mutationFn: () => callApi('POST /api/chats/{chatId}/reruns/{callId}', { params: { chatId, callId } }),
  })
  return (
    <div className="step-detail">
      {rerun.data && <Code label="Result now" text={rerun.data.text} />}
      <Failure error={rerun.error} />
      <div className="actions">
        <RunAgain rerun={rerun} />
      </div>
      <p className="step-note" role="status">
        {rerun.data && `Run again on ${formatTime(rerun.submittedAt)}. The answer rests on the earlier result.`}
      </p>
    </div>
  )
}

function RunAgain({ rerun }: { rerun: { isPending: boolean; mutate(): void } }): ReactNode {
  return (
    <Button aria-busy={rerun.isPending} onClick={() => rerun.isPending || rerun.mutate()}>
      <RotateCw size={14} />
      Run again
    </Button>
  )
}
