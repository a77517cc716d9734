import type { ReactNode } from 'react'
import type { Target } from '../../api/types.ts'
import { useApi } from '../data/hooks.ts'
import { Field } from '../ui/Field.tsx'

interface TargetFieldsProps {
  value: Target
  onChange(target: Target): void
}

type Of<Type extends Target['type']> = Extract<Target, { type: Type }>

const TYPES: Record<Target['type'], { label: string; hint: string }> = {
  model: { label: 'A model', hint: 'Tools are answered from the recording, and no real one runs.' },
  http: { label: 'Your agent, by HTTP', hint: 'It is sent the conversation, and runs its real tools.' },
  assistant: { label: "Tracehound's assistant", hint: 'It reads the data as it is now, and may change nothing.' },
}

/** What to replay against. It goes inside a form. */
export function TargetFields({ value, onChange }: TargetFieldsProps): ReactNode {
  const model = value.type === 'http' ? undefined : value.model
  const choose = (type: Target['type']): void => onChange(type === 'http' ? { type, url: '' } : { type, model })
  return (
    <div className="fields">
      <Field label="Replay against" hint={TYPES[value.type].hint}>
        {(control) => (
          <select {...control} value={value.type} onChange={({ target }) => choose(target.value as Target['type'])}>
            {Object.entries(TYPES).map(([type, { label }]) => (
              <option key={type} value={type}>
                {label}
              </option>
            ))}
          </select>
        )}
      </Field>
      {value.type === 'http' ? (
        <Field
          label="Address"
          hint="It gets a POST of JSON with input, history and any prompt. It must continue the trace in the traceparent header, and reply with its answer."
        >
          {(control) => (
            <input
              {...control}
              type="url"
              required
              placeholder="http://127.0.0.1:8000/replay"
              value={value.url}
              onChange={({ target }) => onChange({ type: 'http', url: target.value })}
            />
          )}
        </Field>
      ) : (
        <ModelField model={model} onChange={(changed) => onChange({ ...value, model: changed })} />
      )}
      {value.type === 'assistant' && (
        <HarnessFields settings={value.settings} onChange={(settings) => onChange({ ...value, settings })} />
      )}
    </div>
  )
}

function ModelField({ model, onChange }: { model: string | undefined; onChange(model?: string): void }): ReactNode {
  const { data } = useApi('GET /api/assistant', {})
  const usual = data?.models.chat
  const hint =
    data && !usual
      ? `${data.problem ?? 'No model is set'}. Start the server with TRACEHOUND_MODEL and a key, or replay against your agent.`
      : "anthropic:ID, openai:ID or compatible:ID. Blank is the chat's."
  return (
    <Field label="Model" hint={hint.replace('..', '.')}>
      {(control) => (
        <input
          {...control}
          spellCheck={false}
          maxLength={200}
          placeholder={usual ?? ''}
          value={model ?? ''}
          onChange={({ target }) => onChange(target.value.trim() || undefined)}
        />
      )}
    </Field>
  )
}

type Settings = Of<'assistant'>['settings']

function HarnessFields({ settings, onChange }: { settings: Settings; onChange(settings: Settings): void }): ReactNode {
  const numberField = (key: 'maxSteps' | 'historyTokens', label: string, min: number, max?: number): ReactNode => (
    <Field label={label}>
      {(control) => (
        <input
          {...control}
          type="number"
          min={min}
          max={max}
          placeholder="As configured"
          value={settings?.[key] ?? ''}
          onChange={({ target }) => onChange({ ...settings, [key]: target.value ? target.valueAsNumber : undefined })}
        />
      )}
    </Field>
  )
  return (
    <>
      <Field label="Plan">
        {(control) => (
          <select
            {...control}
            value={settings?.plan ?? ''}
            onChange={({ target }) => onChange({ ...settings, plan: (target.value || undefined) as 'tool' | 'inline' })}
          >
            <option value="">As configured</option>
            <option value="tool">With a tool of its own</option>
            <option value="inline">Inline, with each call</option>
          </select>
        )}
      </Field>
      {numberField('maxSteps', 'Most steps', 2, 200)}
      {numberField('historyTokens', 'Tokens of history', 1000)}
    </>
  )
}
