import { type ChangeEvent, type ReactNode, useState } from 'react'
import { type CustomRule, useBacktest, useRules, useSaveRule } from '../data/rules.ts'
import { usePageSearch } from '../search.ts'
import { Button } from '../ui/Button.tsx'
import { Field } from '../ui/Field.tsx'
import { Section } from '../ui/Section.tsx'
import { Failure } from '../ui/states.tsx'
import { BacktestResult } from './BacktestResult.tsx'
import { SeverityOptions } from './SeverityOptions.tsx'

interface RuleEditorProps {
  /** A new one has no id yet. */
  rule: CustomRule
  onSaved(ruleId: string): void
  onCancel(): void
}

interface Binding {
  value: string
  onChange(event: ChangeEvent<{ value: string }>): void
}

const SQL_HINT = (
  <>
    Return <code>turn_id</code>, <code>span_ids</code>, <code>message</code> and <code>group_by</code>; rows with the
    same <code>group_by</code> make one issue. Read from <code>turns</code>, <code>tool_calls</code>,{' '}
    <code>model_calls</code>, <code>messages</code> or <code>spans</code>.
  </>
)

export function RuleEditor({ rule, onSaved, onCancel }: RuleEditorProps): ReactNode {
  const { project } = usePageSearch()
  const [draft, setDraft] = useState(rule)
  const save = useSaveRule()
  const backtest = useBacktest(project)
  const known = useRules(project).data?.rules ?? []
  const isNew = rule.id === ''
  // Saving would replace that rule without a word.
  const isTaken = isNew && !save.isPending && !save.isSuccess && known.some(({ id }) => id === draft.id)
  const bind = (key: Exclude<keyof CustomRule, 'enabled'>): Binding => ({
    value: draft[key] ?? '',
    onChange: ({ target }) => setDraft({ ...draft, [key]: target.value }),
  })
  const idHint = isTaken ? (
    <span className="failed" role="alert">
      There is a rule with this id already.
    </span>
  ) : (
    isNew && 'Lower-case letters, digits and hyphens'
  )

  return (
    <>
      <Section title="Definition">
        <form
          className="form"
          onSubmit={(event) => {
            event.preventDefault()
            backtest.reset()
            save.mutate(draft, { onSuccess: () => onSaved(draft.id) })
          }}
        >
          <div className="fields">
            <Field label="Id" hint={idHint}>
              {(control) => (
                <input
                  {...control}
                  {...bind('id')}
                  required
                  readOnly={!isNew}
                  placeholder="tool-fails"
                  autoCapitalize="off"
                />
              )}
            </Field>
            <Field label="Title" hint="Names its issues">
              {(control) => <input {...control} {...bind('title')} maxLength={200} placeholder="A tool fails" />}
            </Field>
            <Field label="Severity">
              {(control) => (
                <select {...control} {...bind('severity')}>
                  <SeverityOptions />
                </select>
              )}
            </Field>
          </div>
          <Field label="SQL" hint={SQL_HINT}>
            {(control) => (
              <textarea
                {...control}
                {...bind('sql')}
                className="mono"
                rows={10}
                required
                spellCheck={false}
                autoCapitalize="off"
              />
            )}
          </Field>
          <Field label="Advice" hint="What someone who meets the issue should do">
            {(control) => <textarea {...control} {...bind('advice')} rows={2} maxLength={2000} />}
          </Field>
          <Failure error={save.error ?? backtest.error} />
          <div className="actions">
            <Button type="submit" variant="primary" disabled={isTaken || save.isPending}>
              Save the rule
            </Button>
            <Button
              disabled={backtest.isPending}
              onClick={() => {
                save.reset()
                backtest.mutate(draft.sql)
              }}
            >
              {backtest.isPending ? 'Testing…' : 'Test on history'}
            </Button>
            <Button onClick={onCancel}>Cancel</Button>
          </div>
        </form>
      </Section>
      {backtest.data && <BacktestResult result={backtest.data} isStale={backtest.variables !== draft.sql} />}
    </>
  )
}
