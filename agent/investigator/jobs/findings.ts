import { z } from 'zod'
import { type Finding, SEVERITIES } from '../../../store/finding.ts'
import { excerpt } from '../../../store/format.ts'
import { stableId } from '../../../store/ids.ts'
import type { Reads } from '../../../store/reads.ts'
import type { Examiner } from '../../harness/deliverable.ts'
import { citing } from './cited.ts'
import { homeFor, KINDS, type Known } from './grouping.ts'

const claimed = z.object({
  turn_id: z.string(),
  span_ids: z.array(z.string()).min(1).max(50).describe('The steps that show it'),
  kind: z.enum(KINDS),
  severity: z.enum(SEVERITIES).describe('high is for harm to a user'),
  message: z.string().trim().min(1).max(500).describe('What happened in this turn, in plain text, with a short quote'),
  issue_id: z.string().optional().describe('The known issue that it is a case of'),
  watch_id: z.string().optional().describe('The watch that it is a case of'),
  title: z.string().trim().max(200).optional().describe('Only for a new issue: its cause, with no id, name or amount'),
})

export const findingsInput = z.object({
  answer: z.string().trim().min(1).max(2000).describe('A sentence or two on what you saw'),
  findings: z.array(claimed).max(30).default([]).describe('Empty when all is well'),
})

export type Found = Omit<Finding, 'model'> & { startTime: number; isNewIssue: boolean }

/** Makes findings of what a model claims. A turn has an issue once, so what is known already is left out. */
export async function checkFindings(
  claims: z.output<typeof claimed>[],
  known: Known,
  reads: Reads,
  examiner: Examiner,
): Promise<Found[]> {
  const cite = citing(reads, known.project, examiner)
  const found = new Map<string, Found>()
  for (const claim of claims) {
    const cited = await cite(claim.turn_id, claim.span_ids)
    if (!cited) continue
    const { turn, toolCalls, findings } = cited.detail
    const spanIds = cited.spans.map(({ spanId }) => spanId)
    const calls = toolCalls.filter(({ spanId }) => spanIds.includes(spanId))
    const tool = calls[0]?.tool ?? null
    const home = homeFor(claim, tool, known, examiner)
    if (!home || findings.some(({ issueId }) => issueId === home.issueId)) continue
    // A model's word is no measure of waste.
    const wasted = claim.kind === 'retry-loop' || claim.kind === 'slow' ? null : 0
    const findingId = stableId(turn.turnId, 'model', home.issueId)
    found.set(findingId, {
      ...home,
      project: known.project,
      turnId: turn.turnId,
      findingId,
      severity: home.severity ?? claim.severity,
      tool,
      message: await examiner.verify(excerpt(claim.message, 500)),
      spanIds,
      callIds: calls.map(({ callId }) => callId),
      wastedMs: wasted,
      wastedTokens: wasted,
      wastedUsd: wasted,
      turnWastedMs: null,
      turnWastedTokens: null,
      turnWastedUsd: null,
      startTime: turn.startTime,
      isNewIssue: ![...known.issues, ...found.values()].some(({ issueId }) => issueId === home.issueId),
    })
  }
  return [...found.values()]
}
