import './rule-editor.css'
import { type ChangeEvent, type ReactNode, useId } from 'react'
import { type CustomRule, useBacktest, useRules, useSaveRule } from '../data/rules.ts'
import { useCommand } from '../keys/commands.ts'
import { usePageSearch } from '../search.ts'
import { hasLimit } from '../sql/as-rule.ts'
import { SqlEditor } from '../sql/editor/SqlEditor.tsx'
import { Button } from '../ui/Button.tsx'
import { Field } from '../ui/Field.tsx'
import { Section } from '../ui/Section.tsx'
import { SeverityOptions } from '../ui/SeverityOptions.tsx'
import { Failure } from '../ui/states.tsx'
import { BacktestResult } from './BacktestResult.tsx'
import type { RuleDraft } from './rule-draft.ts'

interface RuleEditorProps {
  editing: RuleDraft
  isNew: boolean
  /** The one project that a drafted rule runs in. */
  onlyIn?: string | undefined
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

export function RuleEditor({ editing, isNew, onlyIn, onSaved, onCancel }: RuleEditorProps): ReactNode {
  const { project } = usePageSearch()
  const { rule: draft, change, discard } = editing
  const hintId = useId()
  const save = useSaveRule()
  const backtest = useBacktest(onlyIn ?? project)
  const known = useRules(project).data?.rules ?? []
  // Saving would replace that rule without a word.
  const isTaken = isNew && !save.isPending && !save.isSuccess && known.some(({ id }) => id === draft.id)
  const bind = (key: Exclude<keyof CustomRule, 'enabled'>): Binding => ({
    value: draft[key] ?? '',
    onChange: ({ target }) => change({ ...draft, [key]: target.value }),
  })
  function test(): void {
    save.reset()
    backtest.mutate(draft.sql)
  }
  useCommand({ label: 'Test the rule on history', keys: 'mod+enter', enabled: !backtest.isPending, run: test })
  const idHint = isTaken ? (
    <span className="failed" role="alert">
      There is a rule with this id already.
    </span>
  ) : (
    isNew && 'Lower-case letters, digits and hyphens'
  )

  return (
    <>
      <Section
        title="Definition"
        note={editing.isChanged && 'Not saved yet. This browser keeps the draft until you save or cancel.'}
      >
        <form
          className="form"
          onSubmit={(event) => {
            event.preventDefault()
            backtest.reset()
            save.mutate(draft, {
              onSuccess: () => {
                discard()
                onSaved(draft.id)
              },
            })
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
          <div className="field">
            <span className="rule-sql-label" aria-hidden="true">
              SQL
            </span>
            <SqlEditor value={draft.sql} onChange={(sql) => change({ ...draft, sql })} describedBy={hintId} />
            <p id={hintId}>{SQL_HINT}</p>
          </div>
          {hasLimit(draft.sql) && (
            <p className="notice" data-tone="medium">
              A rule runs on a few turns at a time, so LIMIT does not pick the top of all turns. Say what is wrong in a
              WHERE instead.
            </p>
          )}
          <Field label="Advice" hint="What someone who meets the issue should do">
            {(control) => <textarea {...control} {...bind('advice')} rows={2} maxLength={2000} />}
          </Field>
          <Failure error={save.error ?? backtest.error} />
          <div className="actions">
            <Button type="submit" variant="primary" disabled={isTaken || save.isPending}>
              Save the rule
            </Button>
            <Button disabled={backtest.isPending} onClick={test}>
              {backtest.isPending ? 'Testing…' : 'Test on history'}
            </Button>
            <Button
              onClick={() => {
                discard()
                onCancel()
              }}
            >
              Cancel
            </Button>
          </div>
        </form>
      </Section>
      {backtest.data && (
        <BacktestResult result={backtest.data} onlyIn={onlyIn} isStale={backtest.variables !== draft.sql} />
      )}
    </>
  )
}
