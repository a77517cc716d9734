import type { Finding } from '../../api/types.ts'
import type { SpanOutline, ToolCall } from '../data/types.ts'
import { provingSpanIds } from '../findings/proof.ts'
import type { Entry, LoopEntry } from './entries.ts'
import type { Target } from './search.ts'
import type { Story } from './story.ts'

export interface Selection {
  story: Story
  span: SpanOutline
  /** The row of the transcript that stands for it. */
  entry: Entry | undefined
  /** Set when it is a tool call, which may have no span of its own. */
  call: ToolCall | undefined
  /** The finding that the reader came by. */
  finding: Finding | undefined
}

export function resolve(stories: Story[], target: Target): Selection | undefined {
  for (const story of stories) {
    const selection = !target.turn || target.turn === story.id ? resolveIn(story, target) : undefined
    if (selection) return selection
  }
  return undefined
}

function resolveIn(story: Story, target: Target): Selection | undefined {
  const { findings } = story.detail
  const named = { first: findings[0], last: findings.at(-1) }[target.finding ?? '']
  const finding = named ?? findings.find(({ findingId }) => findingId === target.finding)
  const wanted = target.span ?? (finding && provingSpanIds(finding)[0])
  const chosen = story.byKey.get(target.item ?? '') ?? (finding && proofOf(story, finding, wanted))
  const span = chosen?.span ?? story.places.get(wanted ?? '')?.span
  if (!span) return undefined
  const subject = chosen ?? story.byKey.get(span.spanId)
  const call = subject?.type === 'loop' ? subject.calls[0] : subject?.type === 'tool' ? subject.call : undefined
  return { story, span, entry: chosen ?? story.stepOfSpan.get(span.spanId), call, finding }
}

/** Where the finding has a fold, the longest is its best proof. */
function proofOf(story: Story, finding: Finding, spanId: string | undefined): Entry | undefined {
  const folds = story.entries.filter((entry): entry is LoopEntry => entry.type === 'loop' && entry.finding === finding)
  const [longest] = folds.sort((a, b) => b.calls.length - a.calls.length)
  return longest ?? story.steps.find(({ span, findings }) => span.spanId === spanId && findings.includes(finding))
}

export function targetOf(story: Story, { span, key }: Entry): Target {
  return { turn: story.id, span: span.spanId, item: key }
}

/** All that a finding points at: its calls and messages, and its spans that neither stands for. */
export function proofsOf(story: Story, finding: Finding): Target[] {
  const steps = story.steps.filter(({ findings }) => findings.includes(finding))
  const told = new Set(steps.map(({ span }) => span.spanId))
  const spans = provingSpanIds(finding).filter((id) => !told.has(id) && story.places.has(id))
  return [...steps.map((step) => targetOf(story, step)), ...spans.map((span) => ({ turn: story.id, span }))].map(
    (target) => ({ ...target, finding: finding.findingId }),
  )
}
