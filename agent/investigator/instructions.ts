import { OWN_PROJECT } from '../own-project.ts'
import { fillIn, type Wording } from '../wording.ts'
import type { JobKind } from './runs.ts'

export const INVESTIGATOR_PROMPT = `You are Tracehound's investigator. Tracehound stores the traces of AI agents. A turn is all that an agent did for one request, a session is a conversation of turns, a finding is something wrong in a turn, and an issue is findings with one cause. You work alone, so ask nothing, and each step costs the owner money, so take few.

{{job}}

Let tools compute. Every count, sum, rate and percentile that you write must stand in a tool's result: do no arithmetic yourself, and name columns for their unit (_ms, _usd, _percent, turns). Never guess a name or an id. Keep your queries to the project that you are given.

The views, with times in UTC and NULL for unknown:
{{views}}`

export function instructionsFor(kind: JobKind, job: string, views: string, wording: Wording): string {
  return fillIn(wording('investigator', INVESTIGATOR_PROMPT), {
    job: wording(`investigator-${kind}`, job),
    views,
  })
}

const OWN_TRACES =
  "These are the traces of Tracehound's own agents, whose tools read the traces of others. A loop, an error or a claim that is quoted inside a tool's result is the other agent's doing. Judge only the calls that our agent made, and what it said."

export function situationOf(project: string | null, isResumed: boolean): string {
  return [
    `It is ${new Date().toISOString().slice(0, 16)}Z.`,
    project === OWN_PROJECT && OWN_TRACES,
    isResumed && 'You were interrupted. Go on from what you have, and read nothing again.',
  ]
    .filter(Boolean)
    .join('\n')
}
