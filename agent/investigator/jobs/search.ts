import { excerpt } from '../../../store/format.ts'
import type { Issue } from '../../../store/issues.ts'
import { defineDeliverable } from '../../harness/deliverable.ts'
import { ofType } from '../../harness/events.ts'
import type { Job } from '../runs.ts'
import { turnsShown } from '../shown.ts'
import type { Assign, Assignment, Desk } from './assignment.ts'
import { checkFindings, type Found, findingsInput } from './findings.ts'
import { dismissalsIn, HEED_DISMISSALS } from './steering.ts'

// The two jobs that look for what no rule has found.

const FILING = `Report only what the trace shows and the agent's owner would want mended. Most turns are fine, and no finding is a good result.

\`issues\` lists the known issues. If one fix would mend a finding and a known issue, give that issue_id. Open a new issue only for a new cause, and give findings with one cause the same title. ${HEED_DISMISSALS} Do not report them again.`

export const READING: string = `Your job is to read a few turns, and find the failures that no rule can see. Call read_turn for all of them at once, and then for any further pages, up to 8 calls a step. Set what the agent said against what it was told, what it was asked and what its tools returned:

- invented-fact: it states something, or claims an action, that nothing in the conversation or the results supports. Where text was cut, read the rest first.
- ignored-instruction: it goes against its system prompt, or what the user asked for.
- misread-result: a result says one thing, and it acts on or reports another.
- wrong-tool: it uses a tool that does not fit, or none where one was needed.
- abandoned-goal: it drops part of the request without saying so.
- frustration: the user has to repeat themselves or complains, for a cause that is none of these.

\`watches\` lists what people asked to be told of. Check every turn against each, and give a case of one its watch_id. Why a turn was picked is a hint, and no evidence.

${FILING}`

export const HUNTING: string = `Your job is to hunt, by SQL, for retry loops and slow turns that the rules' thresholds missed. Code has picked some leads.

Look at the leads' calls in tool_calls and model_calls. Then ask whether each is a pattern: query for the same tool, error or delay in other turns, and compare with what is usual for that agent. A retry-loop is a tool that is tried again and again with no progress, even with new arguments or across the turns of a session. A search that narrows down, paging, and polling that ends are not. A turn is slow when it waits far longer than like turns do, for a cause that could be removed. File the leads that hold up, and the clearest other cases that your queries find.

${FILING}`

const MAX_ISSUES = 40
/** What is found in an older turn sends no alert, as a rescan does not. */
const NEWS_MS = 2 * 86_400_000

export const read: Assign = (job, desk) =>
  search(job, desk, {
    instructions: READING,
    tools: ['read_turn', 'read_span'],
    question: 'Read the picked turns, and report what went wrong in them.',
  })

export const hunt: Assign = (job, desk) =>
  search(job, desk, {
    instructions: HUNTING,
    tools: ['turn_outline', 'read_span', 'latency_breakdown'],
    question: 'Follow the leads to retry loops and slow turns.',
  })

async function search(
  job: Job,
  { telemetry, watches: watchBook, onFound }: Desk,
  task: Pick<Assignment, 'instructions' | 'tools' | 'question'>,
): Promise<Assignment<{ found: Found[] }>> {
  const project = job.project ?? ''
  const isReading = job.kind === 'read'
  const picks = job.turns.flatMap(({ picked, ...turn }) => (picked ? { ...turn, picked } : []))
  const watches = isReading ? watchBook.list(project) : []
  const issues = await telemetry.issues.list({ project })

  return {
    ...task,
    facts: {
      turns: picks.map(({ turnId, why }) => ({ turn_id: turnId, why })),
      watches: isReading ? watches.map(({ watchId, text }) => ({ watch_id: watchId, text })) : undefined,
      issues: listed(issues),
      dismissed: dismissalsIn(issues),
    },
    deliverable: defineDeliverable({
      description: 'Files your findings, if any. Their spans must exist.',
      input: findingsInput,
      async examine({ findings }, examiner) {
        const found = await checkFindings(findings, { project, issues, watches }, telemetry.reads, examiner)
        if (!ofType(examiner.events, 'tool_done').some(({ isEvidence }) => isEvidence))
          examiner.fault('No turn has been looked at.')
        if (!isReading) return { found }
        const { opened, read } = turnsShown(examiner.events)
        const unread = picks.flatMap(({ turnId }) => (read.has(turnId) ? [] : turnId))
        const unseen = found.flatMap(({ turnId }) => (opened.has(turnId) ? [] : turnId))
        const object = unread.length === picks.length ? examiner.fault : examiner.doubt
        if (unread.length > 0) object(`Not all pages of ${unread.join(', ')} have been read with read_turn.`)
        if (unseen.length > 0) examiner.fault(`Read ${unseen.join(', ')} before you report on it.`)
        return { found }
      },
    }),
    async file(result, { model, read }) {
      const found = result?.found ?? []
      const findings = found.map((finding) => ({ ...finding, model }))
      // A pick that the model never saw whole is free for another run. A lead is spent once a hunt has weighed it.
      const spent = [...read, ...(result && !isReading ? picks.map(({ turnId }) => turnId) : [])]
      const readings = [...new Set(spent)].map((turnId) => {
        const picked = picks.find((pick) => pick.turnId === turnId)?.picked ?? null
        const judged = Boolean(result && picked) && isReading
        return { project, turnId, picked, judged, pickedAt: job.plannedAt, readAt: Date.now() }
      })
      await telemetry.investigations.saveReadings(readings, findings)
      const recent = found.filter(({ startTime }) => Date.now() - startTime < NEWS_MS)
      await onFound(
        recent.map(({ turnId, startTime }) => ({ turnId, startTime, closed: true })),
        findings,
      )
      return {
        findings: found.map(({ findingId, turnId, issueId, rule, severity, title, message, isNewIssue }) => {
          return { findingId, turnId, issueId, rule, severity, title, message, isNewIssue }
        }),
      }
    },
  }
}

/** A model's issues come first: they are the ones that a reader is likely to meet again. */
function listed(issues: Issue[]): object[] {
  return issues
    .filter(({ state, rule }) => state !== 'muted' && rule !== 'watch')
    .sort((a, b) => Number(b.modelTurns > 0) - Number(a.modelTurns > 0))
    .slice(0, MAX_ISSUES)
    .map(({ issueId, title }) => ({ issue_id: issueId, title: excerpt(title, 200) }))
}
