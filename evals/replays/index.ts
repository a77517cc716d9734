import { Refusal } from '../../agent/refusal.ts'
import { isReplayId, newReplayId } from '../../store/replays.ts'
import { privacyOf } from '../admins-only.ts'
import type { Case } from '../case.ts'
import { checkReplay, type Trial } from '../experiments/trial.ts'
import type { Replayer } from '../replay/index.ts'
import type { AgentRun } from '../replay/own-agent.ts'
import type { Replay, SafeTarget } from '../replay/target.ts'
import { waitAWhile } from '../tasks.ts'
import type { Part, Workbench } from '../workbench.ts'
import { casesToReplay, type Plan, planOf, type Sources } from './plan.ts'
import type { Origin, ReplayHead, SavedReplay } from './saved.ts'
import { replayTools } from './tools.ts'

/** Replays that people ask for one by one. They run in the background, and the latest are kept. */
export interface Replays extends Part {
  casesOf(turnId: string): Promise<Case[]>
  plan(origin: Origin): Promise<Plan>
  begin(plan: Plan, target: SafeTarget): Promise<SavedReplay>
  /** For an agent that the caller has just run itself, with this id in its `traceparent`. */
  report(plan: Plan, replayId: string, run: AgentRun): Promise<SavedReplay>
  /** The latest first. */
  list(): ReplayHead[]
  get(replayId: string): Promise<SavedReplay>
  /** Resolves when it ends, or after a while in any case, so that a tool can call it. */
  wait(replayId: string, signal: AbortSignal): Promise<SavedReplay>
  cancel(replayId: string): Promise<SavedReplay>
}

const KEPT = 200
const AT_ONCE = 8

export async function openReplays(bench: Workbench, parts: Sources & { replayer: Replayer }): Promise<Replays> {
  const { replayer, datasets } = parts
  const { journal } = bench.workspace
  const heads = await bench.workspace.collection<ReplayHead>('replays')
  const running = new Map<string, { stopper: AbortController; ended: Promise<void> }>()
  const logOf = (replayId: string): string => `replay-${replayId}`
  const shown = (head: ReplayHead): ReplayHead =>
    head.state === 'running' && !running.has(head.replayId) ? { ...head, state: 'cancelled' } : head
  const list = (): ReplayHead[] => [...heads.items.values()].map(shown).sort((a, b) => b.startedAt - a.startedAt)

  async function get(replayId: string): Promise<SavedReplay> {
    const stored = heads.items.get(replayId)
    const head = stored && shown(stored)
    const [plan, trial] = (head ? await journal.read(logOf(replayId)) : []) as [Plan?, Trial?]
    if (head && plan) return { ...plan, ...head, trial: (head.state === 'done' && trial) || null }
    throw new Refusal('absent', 'no such replay', `The latest ${KEPT} are kept. An experiment has its own on its page.`)
  }

  async function forgetOldest(): Promise<void> {
    for (const { replayId } of list().slice(KEPT)) {
      if (running.has(replayId)) continue
      await journal.remove(logOf(replayId))
      await heads.remove(replayId)
    }
  }

  async function start(
    plan: Plan,
    { replayId, target }: Pick<ReplayHead, 'replayId' | 'target'>,
    replay: (signal: AbortSignal) => Promise<Replay>,
  ): Promise<SavedReplay> {
    const { turnId, dataset, case: replayed } = plan
    const about = { replayId, target, turnId, dataset, caseId: replayed.id, startedAt: Date.now() }
    const head: ReplayHead = { ...about, ...privacyOf([replayed], [target]), state: 'running', outcome: null }
    const stopper = new AbortController()
    const { signal } = stopper
    const saved = heads.put(replayId, head).then(() => journal.append(logOf(replayId), 0, plan))
    const ended = saved
      .then(async () => {
        const trial = await checkReplay(bench, replayed, await replay(signal), [], signal)
        await journal.append(logOf(replayId), 1, trial)
        await heads.put(replayId, { ...head, state: 'done', outcome: trial.outcome })
      })
      .catch((error) => signal.aborted || bench.onError(error))
      .then(forgetOldest)
      .catch(bench.onError)
      .finally(() => running.delete(replayId))
    running.set(replayId, { stopper, ended })
    await saved
    return { ...plan, ...head, trial: null }
  }

  async function stop(replayId: string): Promise<void> {
    running.get(replayId)?.stopper.abort()
    await running.get(replayId)?.ended
  }

  const replays: Omit<Replays, 'tools'> = {
    casesOf: (turnId) => casesToReplay(datasets, turnId),
    plan: (origin) => planOf(bench, parts, origin),
    async begin(plan, given) {
      replayer.vet(given)
      if (running.size >= AT_ONCE)
        throw new Refusal('conflict', `${AT_ONCE} replays are running`, 'Wait for one to end, or run an experiment.')
      const model = bench.models.status().models.chat ?? undefined
      const target = given.type === 'http' ? given : { ...given, model: given.model ?? model }
      const prompt = plan.prompt ? { name: plan.prompt.name ?? '', text: plan.prompt.text } : undefined
      const replayId = newReplayId()
      return start(plan, { replayId, target }, (signal) => replayer.replay(plan.case, given, prompt, signal, replayId))
    },
    async report(plan, replayId, run) {
      if (!isReplayId(replayId))
        throw new Refusal('invalid', 'that is no id of a replay', 'This route is for tracehound replay --command.')
      if (heads.items.has(replayId) || running.has(replayId))
        throw new Refusal('conflict', 'that replay has been reported already', 'Run the command again.')
      return start(plan, { replayId, target: { type: 'command' } }, (signal) =>
        replayer.conclude(plan.case, replayId, run, signal),
      )
    },
    list,
    get,
    async wait(replayId, signal) {
      await waitAWhile(running.get(replayId)?.ended, signal)
      return get(replayId)
    },
    cancel: (replayId) => stop(replayId).then(() => get(replayId)),
    async stop() {
      await Promise.all([...running.keys()].map(stop))
    },
  }
  return { ...replays, tools: replayTools(bench, replayer, replays) }
}
