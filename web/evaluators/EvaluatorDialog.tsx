import { Link } from '@tanstack/react-router'
import { type ReactNode, useState } from 'react'
import type { Check } from '../../api/types.ts'
import { useSaveEvaluator, useTryCheck } from '../data/evaluators.ts'
import { CHECK_KINDS, CheckEditor } from '../evals/CheckEditor.tsx'
import { TextInput } from '../evals/check-fields/inputs.tsx'
import { usePageSearch } from '../search.ts'
import { Button } from '../ui/Button.tsx'
import { FormDialog } from '../ui/FormDialog.tsx'
import { Failure } from '../ui/states.tsx'
import { Reason, ScoreBadge } from './parts.tsx'

interface EvaluatorDialogProps {
  /** Without it, a new one is made. */
  editing?: { name: string; check: Check }
  onSaved(name: string): void
  onClose(): void
}

export function EvaluatorDialog({ editing, onSaved, onClose }: EvaluatorDialogProps): ReactNode {
  const [name, setName] = useState(editing?.name ?? '')
  const [check, setCheck] = useState(editing?.check ?? CHECK_KINDS.judge.blank)
  const [note, setNote] = useState<string>()
  const save = useSaveEvaluator(!editing)
  return (
    <FormDialog
      title={editing ? `Edit ${name}` : 'New evaluator'}
      className="evaluator-dialog"
      action={editing ? 'Save and use the new version' : 'Save'}
      change={save}
      onSubmit={() => save.mutate({ name, check, note }, { onSuccess: () => onSaved(name) })}
      onClose={onClose}
    >
      {!editing && (
        <TextInput
          label="Name"
          hint="Lower-case letters, digits and hyphens."
          placeholder="keeps-promises"
          required
          value={name}
          onChange={(typed = '') => setName(typed.trimStart().toLowerCase().replace(/\s/g, '-'))}
        />
      )}
      <CheckEditor check={check} onChange={setCheck} isFixed={Boolean(editing)} />
      {editing && <TextInput label="What changed" value={note} onChange={setNote} />}
      <TryOut check={check} />
    </FormDialog>
  )
}

function TryOut({ check }: { check: Check }): ReactNode {
  const { project } = usePageSearch()
  const [typed, setTyped] = useState<string>()
  const trying = useTryCheck()
  const tried = trying.variables?.check === check ? trying.data : undefined
  const turnId = /\b[\da-f]{32}\b/i.exec(typed ?? '')?.[0] ?? (typed?.trim() || undefined)
  const run = (): void => trying.mutate({ check, turnId, project })
  return (
    <fieldset
      className="card form evaluator-try"
      aria-label="Try it"
      onKeyDown={(event) => {
        // Enter would save the evaluator.
        if (event.key !== 'Enter' || !(event.target instanceof HTMLInputElement)) return
        event.preventDefault()
        if (!trying.isPending) run()
      }}
    >
      <div className="actions">
        <TextInput
          label="Try it on a turn"
          placeholder="The latest, or paste a turn's id or address"
          value={typed}
          onChange={setTyped}
        />
        <Button disabled={trying.isPending} onClick={run}>
          {trying.isPending ? 'Trying…' : 'Try'}
        </Button>
      </div>
      <Failure error={trying.error} />
      {tried && (
        <p className="evaluator-line" role="status">
          <ScoreBadge verdict={tried.result.verdict} />{' '}
          <Reason score={{ reason: tried.result.detail, judgeTraceId: null }} />
          <Link
            to="/turns/$turnId"
            params={{ turnId: tried.turnId }}
            search={{ project }}
            target="_blank"
            className="link"
          >
            Open the turn
          </Link>
        </p>
      )}
    </fieldset>
  )
}
