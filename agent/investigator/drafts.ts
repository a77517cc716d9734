import pLimit from 'p-limit'
import type { Rulebook } from '../../rules/rulebook.ts'
import type { Severity } from '../../store/finding.ts'
import type { Telemetry } from '../../store/telemetry.ts'
import type { Workspace } from '../../store/workspace.ts'
import { Refusal } from '../refusal.ts'
import { backtestDraft, type DraftBacktest } from './backtest.ts'

export const DRAFT_STATES = ['pending', 'accepted', 'dismissed'] as const

/** A rule that a model wrote. It checks nothing until a person accepts it. */
export interface RuleDraft {
  draftId: string
  project: string
  issueId: string
  state: (typeof DRAFT_STATES)[number]
  reason: string | null
  draftedAt: number
  model: string
  traceId: string | null
  note: string
  rule: { id: string; title: string; advice: string; severity: Severity; sql: string }
  backtest: DraftBacktest
}

export interface DraftBook {
  /** The latest first. */
  list(): RuleDraft[]
  /** It takes the place of one that waits for the same issue. */
  add(draft: RuleDraft): Promise<void>
  retest(draftId: string): Promise<RuleDraft>
  accept(draftId: string, ruleId?: string): Promise<RuleDraft>
  dismiss(draftId: string, reason?: string): Promise<RuleDraft>
}

export function isRuleIdTaken(rulebook: Rulebook, id: string): boolean {
  return rulebook.current().entries.some(({ rule }) => rule.id === id)
}

export async function openDrafts(workspace: Workspace, telemetry: Telemetry, rulebook: Rulebook): Promise<DraftBook> {
  const drafts = await workspace.collection<RuleDraft>('rule-drafts')
  const list = (): RuleDraft[] => [...drafts.items.values()].sort((a, b) => b.draftedAt - a.draftedAt)
  const oneAtATime = pLimit(1)

  const change = (draftId: string, work: (draft: RuleDraft) => Promise<Partial<RuleDraft>>): Promise<RuleDraft> =>
    oneAtATime(async () => {
      const draft = drafts.items.get(draftId)
      if (!draft) throw new Refusal('absent', 'no such draft', 'A newer draft for its issue may have taken its place.')
      if (draft.state !== 'pending')
        throw new Refusal('conflict', `this draft was ${draft.state} already`, "Ask for a new one on its issue's page.")
      const changed = { ...draft, ...(await work(draft)) }
      await drafts.update(draftId, changed)
      return changed
    })

  return {
    list,
    add: (draft) =>
      oneAtATime(async () => {
        if (drafts.items.has(draft.draftId)) return
        const older = list().filter(({ issueId, state }) => issueId === draft.issueId && state === 'pending')
        await drafts.put(draft.draftId, draft)
        for (const { draftId } of older) await drafts.remove(draftId)
      }),
    retest: (draftId) =>
      change(draftId, async (draft) => ({ backtest: await backtestDraft(telemetry, draft, draft.rule.sql) })),
    accept: (draftId, ruleId) =>
      change(draftId, async ({ project, issueId, rule: drafted }) => {
        const rule = { ...drafted, id: ruleId ?? drafted.id }
        // After a crash between the two writes, the rule that has the id is this very one.
        const { custom } = rulebook.current().entries.find((entry) => entry.rule.id === rule.id) ?? {}
        if (isRuleIdTaken(rulebook, rule.id) && (custom?.issue?.issueId !== issueId || custom.sql !== rule.sql))
          throw new Refusal('conflict', `there is a rule ${rule.id} already`, 'Give this one another id.')
        await rulebook.save({ ...rule, enabled: true, issue: { project, issueId } })
        return { state: 'accepted', rule }
      }),
    dismiss: (draftId, reason) => change(draftId, async () => ({ state: 'dismissed', reason: reason || null })),
  }
}
