import type { Reads, TurnDetail } from '../../store/reads.ts'
import { sumKnown, tokensOf, totalCost } from '../../store/turn.ts'
import type { Step } from '../case.ts'
import type { Conduct } from '../conduct.ts'
import { stepOf } from '../datasets/turn-cases.ts'
import { exchangesOf } from '../turns.ts'
import type { Workbench } from '../workbench.ts'

type Figures = Omit<Conduct, 'steps' | 'output' | 'durationMs'>

export const UNKNOWN_FIGURES: Figures = {
  tokens: null,
  costUsd: null,
  modelCalls: null,
  toolCalls: null,
  findings: null,
}

/** An agent's span alone tells nothing of its calls, and a trace with none at all is not scanned. */
export function figuresOf(detail: Pick<TurnDetail, 'modelCalls' | 'toolCalls' | 'findings'> | null): Figures {
  if (!detail || detail.modelCalls.length + detail.toolCalls.length === 0) return UNKNOWN_FIGURES
  const { modelCalls, toolCalls, findings } = detail
  return {
    tokens: sumKnown(modelCalls.map(tokensOf)),
    costUsd: totalCost(modelCalls),
    modelCalls: modelCalls.length || null,
    toolCalls: toolCalls.length,
    findings: findings.map(({ rule, severity, message }) => ({ rule, severity, message })),
  }
}

/** What an agent's own spans say that it did, and then the answer that it really gave. */
export async function stepsOfTrace(
  reads: Reads,
  record: Workbench['record'],
  traceId: string,
  output: string,
): Promise<Step[]> {
  const steps = (await exchangesOf(reads, record, traceId)).flatMap((exchange) => exchange.steps).map(stepOf)
  const last = steps.at(-1)
  const isSaid = !output || (last?.role === 'assistant' && last.text.trim() === output)
  return isSaid ? steps : [...steps, { role: 'assistant', text: output }]
}
