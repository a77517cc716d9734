import './tuner.css'
import { type ReactNode, useRef } from 'react'
import type { RuleInfo } from '../../api/types.ts'
import { Preview } from './Preview.tsx'
import { Thresholds } from './Thresholds.tsx'
import { Tunings } from './Tunings.tsx'
import { applyDraft, type Draft, keyOf, scopeOf } from './tuning.ts'
import { useTuningDraft } from './tuning-draft.ts'

/** A rule's settings, beside a preview of what changing them would do. */
export function Tuner({ rule, rescanning }: { rule: RuleInfo; rescanning: boolean }): ReactNode {
  const [draft, setDraft] = useTuningDraft()
  const form = useRef<HTMLFormElement>(null)
  const outcome = applyDraft(rule, draft)

  // The preview keeps to one project only when the change can touch no other.
  const { project } = scopeOf(draft)
  const edited = rule.tunings.find((tuning) => keyOf(tuning) === draft.editing)
  const isConfined = !project?.endsWith('*') && (!edited || edited.project === project)
  const change = { tunings: outcome.tunings, project: isConfined ? project : undefined }

  const begin = (begun: Draft): void => {
    setDraft(begun)
    form.current?.querySelector<HTMLElement>('.rule-settings :is(input, select)')?.focus()
  }
  return (
    <div className="tuner">
      <Thresholds rule={rule} draft={draft} outcome={outcome} onChange={setDraft} formRef={form} />
      <Preview ruleId={rule.id} change={outcome.changed ? change : null} rescanning={rescanning} />
      <Tunings rule={rule} draft={draft} removing={Object.keys(outcome.options).length === 0} onDraft={begin} />
    </div>
  )
}
