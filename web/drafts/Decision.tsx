import { type ReactNode, useState } from 'react'
import type { RuleDraft } from '../../api/types.ts'
import { useAcceptDraft, useDismissDraft } from '../data/investigator.ts'
import { RequestFailure } from '../data/request.ts'
import { Button } from '../ui/Button.tsx'
import { Field } from '../ui/Field.tsx'
import { ReasonDialog } from '../ui/ReasonDialog.tsx'
import { Failure } from '../ui/states.tsx'

interface DecisionProps {
  draft: RuleDraft
  onDecided: ((draft: RuleDraft) => void) | undefined
}

/** A form in the card and not a dialog, so that the matches stay in view. */
export function Decision({ draft: { draftId, project, rule }, onDecided }: DecisionProps): ReactNode {
  const [typed, setTyped] = useState(rule.id)
  const [isDismissing, setIsDismissing] = useState(false)
  const accept = useAcceptDraft(draftId, onDecided)
  const dismiss = useDismissDraft(draftId, onDecided)
  const ruleId = typed.trim().toLowerCase().replace(/\s+/g, '-')
  // The id is all that is sent, so whatever is refused is refused for it.
  const refusal =
    accept.error instanceof RequestFailure && [400, 409].includes(accept.error.status ?? 0) && accept.error
  const hint = refusal ? (
    <span className="draft-refusal" role="alert">
      {refusal.message}. {refusal.hint}
    </span>
  ) : (
    <>
      Once accepted, it checks every turn of <bdi>{project}</bdi> with no model call.
    </>
  )
  return (
    <>
      <form
        className="draft-decision"
        onSubmit={(event) => {
          event.preventDefault()
          if (!accept.isPending) accept.mutate(ruleId)
        }}
      >
        <Field label="Rule id" hint={hint}>
          {(control) => (
            <div className="actions">
              <input
                {...control}
                required
                maxLength={64}
                autoCapitalize="off"
                spellCheck={false}
                aria-invalid={Boolean(refusal)}
                value={typed}
                onChange={({ target }) => {
                  setTyped(target.value)
                  if (accept.isError) accept.reset()
                }}
              />
              <Button type="submit" variant="primary" aria-busy={accept.isPending}>
                {accept.isPending ? 'Accepting…' : 'Accept the rule'}
              </Button>
              <Button disabled={accept.isPending} onClick={() => setIsDismissing(true)}>
                Dismiss
              </Button>
            </div>
          )}
        </Field>
        {!refusal && <Failure error={accept.error} />}
      </form>
      {isDismissing && (
        <ReasonDialog
          title="Dismiss this draft?"
          action="Dismiss the draft"
          placeholder="It also matches refunds that a person issues"
          change={dismiss}
          onSubmit={(reason) => dismiss.mutate(reason)}
          onClose={() => setIsDismissing(false)}
        />
      )}
    </>
  )
}
