import './check-editor.css'
import type { ReactNode } from 'react'
import type { Check } from '../../api/types.ts'
import { Field } from '../ui/Field.tsx'
import { JudgeFields } from './check-fields/JudgeFields.tsx'
import { JsonFields, LimitFields, RuleFields, TextFields, ToolFields } from './check-fields/kinds.tsx'

export const CHECK_KINDS: Record<Check['type'], { title: string; blank: Check }> = {
  rule: { title: 'A rule stays quiet', blank: { type: 'rule' } },
  tool: { title: 'Tools called', blank: { type: 'tool', tool: '' } },
  text: { title: 'Text of the answer', blank: { type: 'text' } },
  json: { title: 'JSON answer', blank: { type: 'json' } },
  limit: { title: 'Limits', blank: { type: 'limit' } },
  judge: { title: 'A model judges', blank: { type: 'judge', rubric: '' } },
}

interface CheckEditorProps {
  check: Check
  onChange(check: Check): void
  /** Its kind and scope cannot be changed. */
  isFixed?: boolean
}

/** Put it in a form: a field that is missing or malformed keeps the form from being sent. */
export function CheckEditor({ check, onChange, isFixed = false }: CheckEditorProps): ReactNode {
  return (
    <div className="form check-editor">
      {!isFixed && (
        <div className="fields">
          <Field label="Kind of check">
            {(control) => (
              <select
                {...control}
                value={check.type}
                onChange={({ target }) => onChange(CHECK_KINDS[target.value as Check['type']].blank)}
              >
                {Object.entries(CHECK_KINDS).map(([type, { title }]) => (
                  <option key={type} value={type}>
                    {title}
                  </option>
                ))}
              </select>
            )}
          </Field>
          {check.type !== 'json' && (
            <Field label="Looks at">
              {(control) => (
                <select
                  {...control}
                  value={check.scope ?? 'turn'}
                  onChange={({ target }) =>
                    onChange({ ...check, scope: target.value === 'session' ? 'session' : undefined })
                  }
                >
                  <option value="turn">One turn</option>
                  <option value="session">The whole session</option>
                </select>
              )}
            </Field>
          )}
        </div>
      )}
      <KindFields check={check} onChange={onChange} />
    </div>
  )
}

function KindFields({ check, onChange }: CheckEditorProps): ReactNode {
  switch (check.type) {
    case 'rule':
      return <RuleFields check={check} onChange={onChange} />
    case 'tool':
      return <ToolFields check={check} onChange={onChange} />
    case 'text':
      return <TextFields check={check} onChange={onChange} />
    case 'json':
      return <JsonFields check={check} onChange={onChange} />
    case 'limit':
      return <LimitFields check={check} onChange={onChange} />
    case 'judge':
      return <JudgeFields check={check} onChange={onChange} />
  }
}
