import { PLAN_MODES } from '../../bench/golden/report.ts'
import { DEMO_PROJECT } from '../../cli/demo-agent.ts'
import { evaluate } from '../../cli/eval/standing.ts'
import { tryAll } from '../../cli/eval/trials.ts'
import { caseSchema } from '../../evals/case.ts'
import type { Trial } from '../../evals/experiments/trial.ts'
import type { Evals } from '../../evals/index.ts'
import type { ModelServer } from '../support/model-server.ts'
import { inTurn } from '../support/script.ts'
import { MAX_STEPS, REGRESSIONS, type Regression } from './regressions.ts'

/** The way of `tracehound eval --assistant`, with the replies of each case scripted. */
export async function replayRegressions(evals: Evals, model: ModelServer) {
  const items = REGRESSIONS.flatMap((regression) =>
    PLAN_MODES.map((plan) => {
      const { id, input, expect } = regression
      const tried = caseSchema.parse({ id: `${id} (${plan})`, input, expect, source: { project: DEMO_PROJECT } })
      return { regression, plan, tried, script: inTurn(regression.replies) }
    }),
  )
  // A request names its model, and by that it finds its case's script.
  model.play((request) => items[Number(request.model)].script(request))
  const { signal } = new AbortController()
  const tried = await tryAll(items, { repeats: 1, concurrency: 4, signal }, async (item) => {
    const name = `compatible:${items.findIndex(({ tried }) => tried === item.tried)}`
    const target = { type: 'assistant', model: name, settings: { plan: item.plan, maxSteps: MAX_STEPS } } as const
    return judged(item.regression, await evals.tryCase(item.tried, { target }, signal))
  })
  return evaluate(tried, 1)
}

/** In a dataset, a forced ending or a finding is a failure. For a model that misbehaves they are the right outcome. */
function judged({ forced, flagged }: Regression, trial: Trial): Trial {
  const { ended, output, findings } = trial.replay
  if (ended === 'error' || !(forced || flagged)) return trial
  const fault = [
    forced && ended !== 'unfinished' && 'The harness did not end it.',
    forced && !forced.test(output) && `Its ending does not match ${forced}.`,
    !forced && trial.why,
    flagged && !findings?.some(({ rule }) => rule === flagged) && `${flagged} did not flag it.`,
  ].find(Boolean)
  return { ...trial, outcome: fault ? 'fail' : 'pass', why: fault || '' }
}
