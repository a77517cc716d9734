import type { CustomRule } from '../data/rules.ts'
import { useStored } from '../ui/stored.ts'

interface Stored {
  /** The rule as it was when the editing began. */
  start: string
  rule: CustomRule
}

const isStored = ({ rule }: Stored): boolean => typeof rule.sql === 'string'

export interface RuleDraft {
  rule: CustomRule
  /** It differs from what the editor was opened with. */
  isChanged: boolean
  change(rule: CustomRule): void
  discard(): void
}

/** Edits that outlive the page. They give way to a rule that has changed since, or to another query, unless `anyStart`. */
export function useRuleDraft(opened: CustomRule, anyStart = false): RuleDraft {
  const [stored, store] = useStored(`rule-draft.${opened.id}`, isStored)
  const start = JSON.stringify(opened)
  const kept = stored && (anyStart || stored.start === start) ? stored : { start, rule: opened }
  return {
    rule: kept.rule,
    isChanged: JSON.stringify(kept.rule) !== start,
    change: (rule) => store({ ...kept, rule }),
    discard: () => store(null),
  }
}
