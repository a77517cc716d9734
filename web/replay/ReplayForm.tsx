import { useMutation } from '@tanstack/react-query'
import { useNavigate } from '@tanstack/react-router'
import { type ReactNode, useRef, useState } from 'react'
import type { BodyOf, Case, SavedReplay, Target } from '../../api/types.ts'
import { useApi } from '../data/hooks.ts'
import { OWN_PROJECT } from '../data/projects.ts'
import { usePromptList } from '../data/prompts.ts'
import { callApi } from '../data/request.ts'
import { TargetFields } from '../evals/TargetFields.tsx'
import { useCommand } from '../keys/commands.ts'
import { usePageSearch } from '../search.ts'
import { Button } from '../ui/Button.tsx'
import { Field } from '../ui/Field.tsx'
import { Failure } from '../ui/states.tsx'

interface ReplayFormProps {
  replayed: Case
  dataset: string | null
  /** The replay to start from. */
  earlier?: SavedReplay
}

/** A stored prompt, or none for the recorded one; and its text, once it has been edited. */
type Wording = { name?: string | undefined; version?: number | undefined; text?: string | undefined }

const ASSISTANT = 'assistant'
const HINTS: Record<Target['type'], string> = {
  model: 'An edit is for this replay only.',
  assistant: 'An edit is for this replay only.',
  http: 'If you change it, your agent is sent it as "prompt", and may use it.',
}

export function ReplayForm({ replayed, dataset, earlier }: ReplayFormProps): ReactNode {
  const { source, system, id } = replayed
  const [target, setTarget] = useState(() => firstTarget(replayed, earlier))
  const [wording, setWording] = useState(() => firstWording(earlier))
  const isAssistant = target.type === ASSISTANT
  const name = wording.name ?? (isAssistant ? ASSISTANT : '')
  const stored = useApi(
    'GET /api/prompts/{name}/text',
    { params: { name }, query: { version: wording.version } },
    { enabled: name !== '' },
  )
  const base = name ? stored.data?.text : system
  // A textarea gives every line end as \n.
  const isEdited = wording.text !== undefined && wording.text !== base?.replace(/\r\n?/g, '\n')
  const choices = (usePromptList().data?.prompts ?? []).filter(({ kind, name }) =>
    isAssistant ? kind === 'skill' || name === ASSISTANT : kind === 'user',
  )
  const names = new Set([...choices.map((choice) => choice.name), name].filter(Boolean))

  const { project } = usePageSearch()
  const navigate = useNavigate()
  const start = useMutation({
    mutationFn: (body: BodyOf<'POST /api/replays'>) => callApi('POST /api/replays', { body }),
    onSuccess: ({ replayId }) => navigate({ to: '/replays/$replayId', params: { replayId }, search: { project } }),
  })
  function submit(): void {
    const origin = dataset ? { dataset, caseId: id } : { turnId: source?.turnId, exchange: source?.exchange }
    const chosen = wording.name ? { name, version: wording.version } : undefined
    if (!start.isPending)
      start.mutate({ ...origin, target, prompt: isEdited ? { name: name || undefined, text: wording.text } : chosen })
  }
  function changeTarget(changed: Target): void {
    if ((changed.type === ASSISTANT) !== isAssistant) setWording({})
    setTarget(changed)
  }
  const form = useRef<HTMLFormElement>(null)
  useCommand({ label: 'Start the replay', keys: 'mod+enter', run: () => form.current?.requestSubmit() })

  return (
    <form
      ref={form}
      className="form"
      onSubmit={(event) => {
        event.preventDefault()
        submit()
      }}
    >
      <TargetFields value={target} onChange={changeTarget} />
      {names.size > 0 && (
        <div className="fields">
          <Field label="Start from">
            {(control) => (
              <select
                {...control}
                value={name}
                onChange={(event) => setWording({ name: event.target.value || undefined })}
              >
                {!isAssistant && <option value="">The recorded prompt</option>}
                {[...names].map((one) => (
                  <option key={one}>{one}</option>
                ))}
              </select>
            )}
          </Field>
        </div>
      )}
      <Field label={name.startsWith('skill-') ? "The skill's text" : 'System prompt'} hint={HINTS[target.type]}>
        {(control) => (
          <textarea
            {...control}
            className="mono"
            rows={8}
            dir="auto"
            required={isEdited}
            placeholder={base === '' ? 'None was recorded.' : ''}
            value={wording.text ?? base ?? ''}
            onChange={(event) => setWording({ ...wording, text: event.target.value })}
          />
        )}
      </Field>
      <Failure error={start.error ?? stored.error} />
      <div className="actions">
        <Button type="submit" variant="primary" disabled={start.isPending}>
          Start the replay
        </Button>
        {isEdited && <Button onClick={() => setWording({ ...wording, text: undefined })}>Undo the edits</Button>}
      </div>
    </form>
  )
}

function firstTarget({ source }: Case, earlier: SavedReplay | undefined): Target {
  if (earlier && earlier.target.type !== 'command') return earlier.target
  return { type: source?.project === OWN_PROJECT && source.agent === ASSISTANT ? ASSISTANT : 'model' }
}

function firstWording(earlier: SavedReplay | undefined): Wording {
  const { name, version, text } = earlier?.prompt ?? {}
  return { name: name ?? undefined, ...(version === null ? { text } : { version }) }
}
