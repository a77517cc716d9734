import { Refusal } from '../../agent/refusal.ts'
import { excerpt } from '../../store/format.ts'
import { isReplayId } from '../../store/replays.ts'
import type { Case } from '../case.ts'
import type { Conduct } from '../conduct.ts'
import type { Datasets } from '../datasets/index.ts'
import type { Prompts } from '../prompts/index.ts'
import { figuresOf, UNKNOWN_FIGURES } from '../replay/figures.ts'
import { exchangesOf } from '../turns.ts'
import type { Workbench } from '../workbench.ts'
import { caseAt } from './exchange.ts'
import type { Origin, SavedReplay } from './saved.ts'

/** All that a replay is made from, read once, so that what is approved is what runs. */
export type Plan = Pick<SavedReplay, 'turnId' | 'dataset' | 'case' | 'prompt' | 'recorded'>

export interface Sources {
  datasets: Datasets
  prompts: Prompts
}

export async function planOf(bench: Workbench, { datasets, prompts }: Sources, origin: Origin): Promise<Plan> {
  const replayed = await findCase(datasets, origin)
  const { name = null, version, text } = origin.prompt ?? {}
  return {
    turnId: origin.dataset ? null : (replayed.source?.turnId ?? null),
    dataset: origin.dataset ?? null,
    case: replayed,
    prompt: text ? { name, version: null, text } : name ? await prompts.read(name, version) : null,
    recorded: await recordedConduct(bench, replayed),
  }
}

export async function casesToReplay(datasets: Datasets, turnId: string): Promise<Case[]> {
  if (!isReplayId(turnId.toLowerCase())) return datasets.casesOfTurn(turnId)
  throw new Refusal('invalid', 'that turn is itself a replay', 'Replay the turn or the case that it came from.')
}

async function findCase(datasets: Datasets, { turnId, exchange, dataset, caseId }: Origin): Promise<Case> {
  if (turnId && !dataset && !caseId) return caseAt(await casesToReplay(datasets, turnId), exchange)
  if (turnId || exchange || !dataset || !caseId)
    throw new Refusal('invalid', 'it is not clear what to replay', 'Give a turn, or else a dataset and a case of it.')
  const found = (await datasets.read(dataset)).cases.find(({ id }) => id === caseId)
  if (found) return found
  throw new Refusal('absent', `${dataset} has no case ${excerpt(caseId)}`, "The dataset's page lists its cases.")
}

/** A case has the steps. The figures are in its turn, for as long as that is stored. */
async function recordedConduct({ telemetry: { reads }, record }: Workbench, replayed: Case): Promise<Conduct> {
  const { recorded: steps, source, synthetic } = replayed
  const last = steps.at(-1)
  const told = { steps, output: last?.role === 'assistant' ? last.text : null }
  const detail = source?.turnId && !synthetic ? await reads.turn(source.turnId) : null
  if (!detail) return { ...told, ...UNKNOWN_FIGURES, durationMs: null }
  if (!source?.exchange) return { ...told, ...figuresOf(detail), durationMs: detail.turn.durationMs }

  const exchanges = await exchangesOf(reads, record, detail.turn.turnId)
  const own = new Set(exchanges[source.exchange - 1]?.spanIds)
  const modelCalls = detail.modelCalls.filter(({ spanId }) => own.has(spanId))
  const toolCalls = detail.toolCalls.filter(({ spanId }) => own.has(spanId))
  const findings = detail.findings.filter(({ spanIds }) => spanIds.some((spanId) => own.has(spanId)))
  const calls = [...modelCalls, ...toolCalls]
  const began = calls.reduce((least, { startTime }) => Math.min(least, startTime), Infinity)
  const ended = calls.reduce((most, call) => Math.max(most, call.startTime + (call.durationMs ?? Infinity)), 0)
  const durationMs = Number.isFinite(ended - began) ? ended - began : null
  return { ...told, ...figuresOf({ modelCalls, toolCalls, findings }), durationMs }
}
