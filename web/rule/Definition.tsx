import { useNavigate } from '@tanstack/react-router'
import { Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { RuleInfo } from '../../api/types.ts'
import { ForAdmins } from '../access/me.tsx'
import { useDeleteRule } from '../data/rules.ts'
import { SqlBlock } from '../drafts/SqlBlock.tsx'
import { usePageSearch } from '../search.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { FormDialog } from '../ui/FormDialog.tsx'
import { Section } from '../ui/Section.tsx'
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
    <ForAdmins>
      <div className="actions">
        <IconButton icon={Trash2} label="Delete the rule" onClick={() => setMode('deleting')} />
        <Button onClick={() => setMode('editing')}>Edit the rule</Button>
      </div>
    </ForAdmins>
  )
  return (
    <Section title="Definition" note={path && `Read-only here: it is kept in ${path}`} actions={!path && actions}>
      <SqlBlock sql={rule.sql} />
      {mode === 'deleting' && (
        <FormDialog
          title={`Delete ${rule.id}?`}
          action="Delete for good"
          variant="danger"
          change={remove}
          onSubmit={() => remove.mutate()}
          onClose={read}
        >
          <p>Its {issue ? 'findings' : 'issues'} and tunings go with it.</p>
        </FormDialog>
      )}
    </Section>
  )
}
