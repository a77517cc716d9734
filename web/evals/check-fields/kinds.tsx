import { type ReactNode, useId } from 'react'
import type { Severity } from '../../../api/types.ts'
import { useRules, useScopeNames } from '../../data/rules.ts'
import { usePageSearch } from '../../search.ts'
import { Field } from '../../ui/Field.tsx'
import { SeverityOptions } from '../../ui/SeverityOptions.tsx'
import { type FieldsProps, NumberInput, ObjectInput, TextInput } from './inputs.tsx'

export function RuleFields({ check, onChange }: FieldsProps<'rule'>): ReactNode {
  const known = useRules(undefined).data?.rules.map(({ id }) => id) ?? []
  return (
    <div className="fields">
      <Field label="Rule">
        {(control) => (
          <select
            {...control}
            value={check.rule ?? ''}
            onChange={({ target }) => onChange({ ...check, rule: target.value || undefined })}
          >
            <option value="">Every rule</option>
            {[...new Set(known.concat(check.rule ?? []))].map((id) => (
              <option key={id}>{id}</option>
            ))}
          </select>
        )}
      </Field>
      <Field label="Fails from severity">
        {(control) => (
          <select
            {...control}
            value={check.severity ?? (check.rule ? 'low' : 'medium')}
            onChange={({ target }) => onChange({ ...check, severity: target.value as Severity })}
          >
            <SeverityOptions />
          </select>
        )}
      </Field>
    </div>
  )
}

export function ToolFields({ check, onChange }: FieldsProps<'tool'>): ReactNode {
  const list = useId()
  const tools = useScopeNames(usePageSearch().project).data?.tools ?? []
  return (
    <>
      <div className="fields check-narrow">
        <TextInput
          label="Tool"
          required
          list={list}
          value={check.tool}
          onChange={(tool = '') => onChange({ ...check, tool: tool.trim() })}
        />
        <NumberInput
          label="Fewest calls"
          placeholder={check.max === undefined ? '1' : '0'}
          value={check.min}
          onChange={(min) => onChange({ ...check, min })}
        />
        <NumberInput
          label="Most calls"
          placeholder="Any number"
          hint="0 forbids the tool."
          min={check.min ?? 0}
          required={check.min === 0}
          value={check.max}
          onChange={(max) => onChange({ ...check, max })}
        />
      </div>
      <datalist id={list}>
        {tools.map((tool) => (
          <option key={tool} value={tool} />
        ))}
      </datalist>
      <ObjectInput
        label="With these arguments"
        hint='Optional. Only calls that have them count, as in { "currency": "EUR" }.'
        value={check.arguments}
        onChange={(wanted) => onChange({ ...check, arguments: wanted })}
      />
    </>
  )
}

const TEXTS = {
  contains: { label: 'Contains', hint: 'In any case.' },
  omits: { label: 'Does not contain', hint: 'In any case.' },
  matches: { label: 'Matches', hint: 'A regular expression.' },
}

export function TextFields({ check, onChange }: FieldsProps<'text'>): ReactNode {
  const keys = Object.keys(TEXTS) as (keyof typeof TEXTS)[]
  return (
    <div className="fields check-narrow">
      {keys.map((key, index) => (
        <TextInput
          key={key}
          {...TEXTS[key]}
          required={index === 0 && keys.every((one) => check[one] === undefined)}
          value={check[key]}
          onChange={(text) => onChange({ ...check, [key]: text })}
        />
      ))}
    </div>
  )
}

export function JsonFields({ check, onChange }: FieldsProps<'json'>): ReactNode {
  return (
    <ObjectInput
      label="JSON Schema"
      hint="Without one, any JSON passes."
      value={check.schema}
      onChange={(schema) => onChange({ ...check, schema })}
    />
  )
}

const LIMITS = {
  seconds: { label: 'Most seconds', step: 'any' },
  tokens: { label: 'Most tokens' },
  usd: { label: 'Most US dollars', step: 'any' },
  modelCalls: { label: 'Most model calls' },
  toolCalls: { label: 'Most tool calls' },
}

export function LimitFields({ check, onChange }: FieldsProps<'limit'>): ReactNode {
  const keys = Object.keys(LIMITS) as (keyof typeof LIMITS)[]
  return (
    <div className="fields check-narrow">
      {keys.map((key, index) => (
        <NumberInput
          key={key}
          {...LIMITS[key]}
          placeholder="No limit"
          required={index === 0 && keys.every((one) => check[one] === undefined)}
          value={check[key]}
          onChange={(most) => onChange({ ...check, [key]: most })}
        />
      ))}
    </div>
  )
}
