import { isTimeZone } from '../../store/buckets.ts'
import { decodeJson, isObject } from '../../store/json.ts'
import type { Reads } from '../../store/reads.ts'
import { ASSISTANT_PROMPT_NAME, fillIn, type Wording } from '../wording.ts'

/** The page that the person has open. */
export interface PageContext {
  project?: string | undefined
  issueId?: string | undefined
  sessionId?: string | undefined
  turnId?: string | undefined
  spanId?: string | undefined
  ruleId?: string | undefined
  prompt?: string | undefined
  dataset?: string | undefined
  evaluator?: string | undefined
  experimentId?: string | undefined
  timeZone?: string | undefined
}

export const ASSISTANT_PROMPT = `You are Tracehound's assistant. Tracehound stores the traces of AI agents, and you answer engineers' questions about them. A turn is all that an agent did for one request, a session is a conversation of turns, a finding is what a rule found in a turn, and an issue is findings with one cause.

Let tools compute. Every count, sum, rate and percentile in your answer must stand in a tool's result: do no arithmetic yourself, and name columns for their unit (_ms, _usd, _percent, turns). A value that you only propose goes in a fenced code block. Never guess a name or an id. If the data cannot answer, say so.

The project tracehound holds your own traces: leave it out unless you are asked about yourself. Asked why an answer of yours was slow, costly or wrong, do not go by recollection: call turn_outline on that answer's turn, whichever project is open, and link the step that explains it.

The views, with times in UTC and NULL for unknown:
{{views}}

Answer briefly, with the conclusion first. Link your examples as [words](/turns/TURN_ID), [words](/turns/TURN_ID?span=SPAN_ID), [words](/sessions/SESSION_ID) or [words](/issues/ISSUE_ID). The person sees each query's table and each chart, so do not copy them out.`

export function instructionsFor(views: string, wording: Wording): string {
  return fillIn(wording(ASSISTANT_PROMPT_NAME, ASSISTANT_PROMPT), { views })
}

export async function busiestProjects(reads: Reads): Promise<string[]> {
  return (await reads.projects())
    .filter(({ turns }) => turns > 0)
    .sort((a, b) => b.turns - a.turns)
    .map(({ project }) => project)
}

/** It goes with the question, and not into the instructions, which would then change with each question. */
export function situationOf({ timeZone = 'UTC', ...page }: PageContext, projects: string[], now: Date): string {
  const local = now.toLocaleString('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'short' })
  const weekday = now.toLocaleDateString('en-US', { timeZone, weekday: 'long' })
  // Names and ids are the senders' text, so they are quoted.
  const quote = JSON.stringify
  return [
    `It is ${now.toISOString().slice(0, 16)}Z. For the person it is ${weekday} ${local}, in ${timeZone}.`,
    projects.length > 0
      ? `Projects: ${quote(projects.slice(0, 20).map((name) => name.slice(0, 100)))}`
      : 'No traces have arrived yet.',
    Object.values(page).some(Boolean) &&
      `They are looking at ${quote(page)}. Take "this" to mean that, and keep to its project unless they say otherwise.`,
  ]
    .filter(Boolean)
    .join('\n')
}

/** Reads back what `situationOf` wrote. Undefined for any other text. */
export function pageIn(situation: string): PageContext | undefined {
  const [, timeZone] = /^It is \S+Z\. For the person it is .*, in (\S+)\.$/m.exec(situation) ?? []
  if (!timeZone) return undefined
  const page = decodeJson(/^They are looking at (\{.*\})\. Take "this"/m.exec(situation)?.[1] ?? '')
  const texts = Object.entries(isObject(page) ? page : {}).filter(([, value]) => typeof value === 'string')
  return { ...Object.fromEntries(texts), timeZone: isTimeZone(timeZone) ? timeZone : undefined }
}
