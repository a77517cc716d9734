import { Check, ShieldQuestion, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useDecide } from '../data/chats.ts'
import { Button } from '../ui/Button.tsx'
import { Failure } from '../ui/states.tsx'
import type { Step } from './exchanges.ts'
import { changePanel } from './panel.ts'

interface ApprovalProps {
  chatId: string
  callId: string
  approval: NonNullable<Step['approval']>
  done: Step['done']
  /** The answer has ended, so nothing waits any more. */
  isOver: boolean
}

export function Approval({ chatId, callId, approval: { action, approved }, done, isOver }: ApprovalProps): ReactNode {
  const deciding = useDecide(chatId, callId)
  const [summary, ...lines] = action.split('\n')
  const details = lines.length > 0 && <pre className="code-block approval-details">{lines.join('\n')}</pre>
  if (approved !== undefined || isOver) {
    const hasFailed = approved && done?.ok === false
    return (
      <>
        <p className="approval-given" data-tone={hasFailed ? 'high' : approved ? 'good' : 'neutral'}>
          {approved && !hasFailed ? <Check size={14} /> : <X size={14} />}
          <span>
            <strong>{hasFailed ? 'Approved, but it failed' : approved ? 'Approved' : 'Not approved'}:</strong>{' '}
            <bdi>{summary}</bdi>
          </span>
        </p>
        {details}
      </>
    )
  }

  const isSent = deciding.isPending || deciding.isSuccess
  function decide(isApproved: boolean): void {
    deciding.mutate(isApproved)
    changePanel({ wantsFocus: true })
  }
  return (
    <section className="approval" aria-label="Approval">
      <h4>
        <ShieldQuestion size={14} />
        The assistant wants to make a change
      </h4>
      <p dir="auto">{summary}</p>
      {details}
      <Failure error={deciding.error} />
      <div className="actions">
        <Button variant="primary" disabled={isSent} onClick={() => decide(true)}>
          Approve
        </Button>
        <Button disabled={isSent} onClick={() => decide(false)}>
          Decline
        </Button>
      </div>
    </section>
  )
}
