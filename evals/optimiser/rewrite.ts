import { z } from 'zod'
import { previewOf } from '../../agent/harness/preview.ts'
import { ToolError } from '../../agent/harness/tool.ts'
import { Refusal } from '../../agent/refusal.ts'
import { excerpt } from '../../store/format.ts'
import { askModel } from '../ask.ts'
import { fitted } from '../checks/judge.ts'
import { applyEdits, editsSchema } from '../prompts/edits.ts'
import { lostFrom, vetText } from '../prompts/vet.ts'
import type { Workbench } from '../workbench.ts'
import type { Failure } from './failures.ts'
import { OPTIMISER_PROMPT } from './instructions.ts'
import type { Plan } from './plan.ts'

const input = z.object({
  answer: z.string().trim().min(1).max(4000).describe('Your reasoning, for the owner, in plain text'),
  note: z.string().trim().min(1).max(200).describe('The change in a few words'),
  edits: editsSchema,
})

/** In characters, for all the failures together. */
const ROOM = 60_000
const MOST_TOOLS = 40
/** A shorter request may be in a prompt by chance. */
const TELLING_LENGTH = 24

export interface Rewrite {
  text: string
  note: string
  reasoning: string
  traceId: string | null
}

/** It is handed no case but the failures, so nothing that is held out can reach the model. */
export async function proposeRewrite(
  bench: Workbench,
  { prompt, present, guidance, provider }: Pick<Plan, 'prompt' | 'present' | 'guidance' | 'provider'>,
  failures: Failure[],
  signal: AbortSignal,
): Promise<Rewrite> {
  const room = Math.floor(ROOM / failures.length)
  const tools = new Map(failures.flatMap(({ failed }) => failed.tools.map((tool) => [tool.name, tool.description])))
  const { result, error, traceId } = await askModel(bench, {
    agent: 'optimiser',
    provider,
    signal,
    instructions: bench.wording('optimiser', OPTIMISER_PROMPT),
    question: 'Propose a better prompt.',
    data: {
      prompt: present.text,
      guidance,
      tools: [...tools].slice(0, MOST_TOOLS).map(([name, description]) => `${name}: ${excerpt(description, 200)}`),
      failures: failures.map(({ failed, trial }) => ({
        before: fitted(failed.history, room / 4),
        input: previewOf(failed.input, room / 4),
        did: fitted(trial.replay.steps, room / 2),
        why_it_failed: excerpt(trial.why, 1000),
        checks: trial.checks.map(({ verdict, label }) => `${verdict}: ${label}`),
      })),
    },
    input,
    examine({ edits }, { fault, doubt }) {
      try {
        const text = applyEdits(present.text, edits)
        vetText(text, prompt.own)
        const lost = lostFrom(present.text, text)
        if (lost) fault(`Keep ${lost}, which is filled in later.`)
        if (text === present.text) fault('The edits change nothing.')
        const isCopied = (said: string): boolean =>
          said.length >= TELLING_LENGTH && text.includes(said) && !present.text.includes(said)
        if (failures.some(({ failed }) => isCopied(failed.input.trim())))
          doubt("It quotes a case's request, which will not help with the others. State the general rule.")
      } catch (refusal) {
        if (!(refusal instanceof Refusal)) throw refusal
        fault(`No: ${refusal.message}. ${refusal.hint}`)
      }
    },
  })
  signal.throwIfAborted()
  if (!result) throw new ToolError(`${provider.model} proposed no rewrite`, excerpt(error, 500))
  const { answer: reasoning, note, edits } = result
  return { text: applyEdits(present.text, edits), note, reasoning, traceId: traceId ?? null }
}
