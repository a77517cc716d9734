import { useNavigate } from '@tanstack/react-router'
import { type ReactNode, useState } from 'react'
import type { RuleInfo } from '../../api/types.ts'
import { useDeleteRule } from '../data/rules.ts'
import { SqlBlock } from '../drafts/SqlBlock.tsx'
import { usePageSearch } from '../search.ts'
import { Button } from '../ui/Button.tsx'
import { Section } from '../ui/Section.tsx'
import { Failure } from '../ui/states.tsx'
import { RuleEditor } from './RuleEditor.tsx'
import { useRuleDraft } from './rule-draft.ts'

/** The SQL of a user's own rule. One from a file can only be changed there. */
export function Definition({
  custom: { path, issue, problem: _, dialect: __, ...rule },
}: {
  custom: NonNullable<RuleInfo['custom']>
}): ReactNode {
  const { project } = usePageSearch()
  const navigate = useNavigate()
  const editing = useRuleDraft(rule)
  const [mode, setMode] = useState<'reading' | 'editing' | 'deleting'>(
    editing.isChanged && !path ? 'editing' : 'reading',
  )
  const remove = useDeleteRule(rule.id, () => navigate({ to: '/rules', search: { project } }))
  const read = (): void => setMode('reading')
  if (mode === 'editing')
    return <RuleEditor editing={editing} isNew={false} onlyIn={issue?.project} onSaved={read} onCancel={read} />

  const actions = (
    <div className="actions">
      {mode === 'deleting' ? (
        <>
          <span role="alert">Its {issue ? 'findings' : 'issues'} and tunings go with it.</span>
          <Button variant="danger" disabled={remove.isPending} onClick={() => remove.mutate()}>
            Delete for good
          </Button>
        </>
      ) : (
        <Button forAdmins onClick={() => setMode('editing')}>
          Edit the rule
        </Button>
      )}
      <Button forAdmins onClick={() => setMode(mode === 'deleting' ? 'reading' : 'deleting')}>
        {mode === 'deleting' ? 'Keep it' : 'Delete'}
      </Button>
    </div>
  )
  return (
    <Section title="Definition" note={path && `Read-only here: it is kept in ${path}`} actions={!path && actions}>
      <Failure error={remove.error} />
      <SqlBlock sql={rule.sql} />
    </Section>
  )
}
