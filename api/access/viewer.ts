import { readingReach } from '../../agent/assistant/reach.ts'
import type { Investigator } from '../../agent/investigator/investigator.ts'
import type { Run } from '../../agent/investigator/runs.ts'
import { OWN_PROJECT } from '../../agent/own-project.ts'
import type { Rulebook } from '../../rules/rulebook.ts'
import { withOwnTurnsOnly } from '../../store/own-turns-only.ts'
import type { Services } from '../services.ts'
import { viewerEvals } from './viewer-evals.ts'

const isShared = ({ project }: { project?: string | null | undefined }): boolean => project !== OWN_PROJECT

/**
 * Our own traces hold everyone's chats, so a viewer's services lack them, and all that was made from them. Only what
 * the routes in `permissions.ts` use is narrowed.
 */
export function viewerServices(services: Services, user: string): Services {
  const { assistant, evals } = services
  const telemetry = withOwnTurnsOnly(services.anyTurn, OWN_PROJECT, user)
  const rulebook = withoutQuotes(services.rulebook)
  const reach = readingReach(telemetry, rulebook)
  return {
    ...services,
    ...reach,
    anyTurn: telemetry,
    rulebook,
    assistant: { ...assistant, ask: (who, chat, question, page) => assistant.ask(who, chat, question, page, reach) },
    investigator: narrowInvestigator(services.investigator),
    evals: viewerEvals(evals, telemetry.reads),
  }
}

/** A rule's error can quote the row that it failed on, of any project. */
function withoutQuotes(rulebook: Rulebook): Rulebook {
  return {
    ...rulebook,
    failureOf(id) {
      const failure = rulebook.failureOf(id)
      return failure && { ...failure, error: 'the rule failed', hint: 'An admin can see why.' }
    },
  }
}

function narrowInvestigator(investigator: Investigator): Investigator {
  const { runs, watches, drafts } = investigator
  function narrow(run: Run): Run[] {
    const [scope, jobs] = [run.scope.filter(isShared), run.jobs.filter(isShared)]
    if (scope.length === run.scope.length && jobs.length === run.jobs.length) return [run]
    return (run.jobs.length > 0 ? jobs : scope).length > 0 ? [{ ...run, scope, jobs }] : []
  }
  return {
    ...investigator,
    isActive: ({ runId }) =>
      investigator.inHand()?.run.runId === runId || [runs.get(runId) ?? []].flat().some(investigator.isActive),
    runs: {
      ...runs,
      all: () => runs.all().flatMap(narrow),
      get: (id) => [runs.get(id) ?? []].flat().flatMap(narrow)[0],
    },
    watches: { ...watches, list: (project) => watches.list(project).filter(isShared) },
    drafts: { ...drafts, list: () => drafts.list().filter(isShared) },
  }
}
