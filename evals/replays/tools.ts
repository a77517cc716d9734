import { z } from 'zod'
import { definePlannedTool } from '../../agent/harness/planned-tool.ts'
import { defineTool, type Tool, ToolError, type ToolResult } from '../../agent/harness/tool.ts'
import { tidy } from '../../agent/tools/numbers.ts'
import { UNSEEN } from '../../rules/custom/definition.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import { fitted } from '../checks/judge.ts'
import type { Conduct } from '../conduct.ts'
import type { Replayer } from '../replay/index.ts'
import type { SafeTarget } from '../replay/target.ts'
import type { Workbench } from '../workbench.ts'
import type { Replays } from './index.ts'
import type { Plan } from './plan.ts'
import { askedSchema, type SavedReplay } from './saved.ts'

const { turnId, exchange, dataset, caseId, target, prompt } = askedSchema.shape
const input = z.strictObject({ turn_id: turnId, exchange, dataset, case_id: caseId, target, prompt })

/** In characters, for the steps of each side. */
const ROOM = 2500

export function replayTools({ models }: Workbench, replayer: Replayer, replays: Omit<Replays, 'tools'>): Tool[] {
  const replay = definePlannedTool({
    name: 'replay',
    description:
      "Tries one turn, or a dataset's case, again: on a model with tools answered from the recording, on the person's " +
      'own agent by HTTP, or on you. Gives the recorded and the replayed side by side. The person approves it first.',
    input,
    async propose({ turn_id, case_id, target, ...rest }) {
      replayer.vet(target)
      const plan = await replays.plan({ ...rest, turnId: turn_id, caseId: case_id })
      const action = describePlan(plan, target, models.status().models.chat)
      if (UNSEEN.test(rest.prompt?.text ?? ''))
        throw new ToolError('the prompt holds a control character', 'Leave it out.')
      return { action, plan }
    },
    async run(plan, { target }, { signal }) {
      const { replayId } = await replays.begin(plan, target)
      const saved = await replays.wait(replayId, signal)
      return resultOf(signal.aborted ? await replays.cancel(replayId) : saved)
    },
  })

  const read = defineTool({
    name: 'read_replay',
    description: 'What came of a replay. If it is still running, waits a while for it.',
    input: z.object({ replay_id: z.string() }),
    run: async ({ replay_id }, { signal }) => resultOf(await replays.wait(replay_id.trim().toLowerCase(), signal)),
  })

  return [replay, read]
}

/** The address comes first, and as it will be requested, since the conversation goes there. */
function describePlan({ case: replayed, dataset, prompt }: Plan, target: SafeTarget, chatModel: string | null): string {
  const against =
    target.type === 'http'
      ? `Send this conversation to ${new URL(target.url).href}\nThe agent there runs its real tools.`
      : target.type === 'model'
        ? `Replay it on ${target.model ?? chatModel}, which costs money. No real tool runs.`
        : `Replay it on the assistant with ${target.model ?? chatModel}, which costs money. It may change nothing.`
  const judges = replayed.expect.filter(({ type }) => type === 'judge').length
  return [
    against,
    target.type === 'assistant' && target.settings && `Settings: ${JSON.stringify(target.settings)}`,
    `${dataset ? `Case of ${dataset}` : 'Turn'} ${excerpt(replayed.id)}: ${JSON.stringify(excerpt(replayed.input, 200))}`,
    replayed.history.length > 0 && `With the ${formatCount(replayed.history.length, 'step')} before it`,
    judges > 0 && `Then ${formatCount(judges, 'check')} by a judge`,
    prompt?.version != null && `Prompt: ${prompt.name}, version ${prompt.version}`,
    prompt?.version === null && `In place of ${prompt.name ?? 'the system prompt'}:\n\n${prompt.text}`,
  ]
    .filter(Boolean)
    .join('\n')
}

function resultOf({ replayId, state, recorded, trial }: SavedReplay): ToolResult {
  const head = { replay_id: replayId, state, page: `/replays/${replayId}` }
  if (!trial) return { value: head }
  const { outcome, checks, replay } = trial
  const { ended, note, divergence, unchecked } = replay
  return {
    value: tidy({
      ...head,
      outcome,
      checks: checks.map(({ label, verdict, detail }) => ({ label, verdict, detail })),
      replayed: { ended, note, divergence, rules_that_could_not_tell: Object.keys(unchecked ?? {}), ...sideOf(replay) },
      recorded: sideOf(recorded),
    }),
  }
}

function sideOf({ durationMs, modelCalls, toolCalls, tokens, costUsd, findings, steps }: Conduct): object {
  const figures = { duration_ms: durationMs, model_calls: modelCalls, tool_calls: toolCalls, tokens, cost_usd: costUsd }
  return { ...figures, findings, steps: fitted(steps, ROOM) }
}
