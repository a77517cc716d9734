import { useNavigate } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { CustomRule } from '../data/rules.ts'
import { usePageSearch } from '../search.ts'
import { DamagedLink } from '../sql/DamagedLink.tsx'
import { useAddressedSql } from '../sql/search.ts'
import { Page, PageHeader } from '../ui/Page.tsx'
import { Trail } from '../ui/Trail.tsx'
import { RuleEditor } from './RuleEditor.tsx'
import { useRuleDraft } from './rule-draft.ts'

const EXAMPLE: CustomRule = {
  id: '',
  severity: 'medium',
  enabled: true,
  sql: `-- Tool calls that failed, as one issue for each tool
SELECT turn_id,
       array_agg(span_id) AS span_ids,
       tool || ' failed in ' || count(*) || ' call(s)' AS message,
       tool AS group_by
FROM tool_calls
WHERE failed
GROUP BY turn_id, tool`,
}

export function NewRuleScreen(): ReactNode {
  const { project } = usePageSearch()
  const navigate = useNavigate()
  const { sql, isDamaged } = useAddressedSql()
  const editing = useRuleDraft({ ...EXAMPLE, sql: sql ?? EXAMPLE.sql }, sql === undefined)
  return (
    <Page narrow title="Write a rule">
      <PageHeader title="Write a rule" trail={<Trail to="/rules" list="Rules" item="New" />}>
        <p className="muted">Each row of its SQL is a finding. Test it on stored turns before you save it.</p>
      </PageHeader>
      {isDamaged && <DamagedLink />}
      <RuleEditor
        editing={editing}
        isNew
        onSaved={(ruleId) => navigate({ to: '/rules/$ruleId', params: { ruleId }, search: { project } })}
        onCancel={() => navigate({ to: '/rules', search: { project } })}
      />
    </Page>
  )
}
