import { readingReach } from '../../agent/assistant/reach.ts'
import type { Investigator } from '../../agent/investigator/investigator.ts'
import type { Run } from '../../agent/investigator/runs.ts'
import { OWN_PROJECT } from '../../agent/own-project.ts'
import type { Evaluators } from '../../evals/evaluators/index.ts'
import type { Rulebook } from '../../rules/rulebook.ts'
import { withOwnTurnsOnly } from '../../store/own-turns-only.ts'
import type { Reads } from '../../store/reads.ts'
import { found, RequestError } from '../errors.ts'
import type { Services } from '../services.ts'

const isShared = ({ project }: { project?: string | null | undefined }): boolean => project !== OWN_PROJECT

/**
 * Our own traces hold everyone's chats, so a viewer's services lack them, and all that was made from them. Only what
 * the routes in `permissions.ts` use is narrowed.
 */
export function viewerServices(services: Services, user: string): Services {
  const { assistant, evals } = services
  const telemetry = withOwnTurnsOnly(services.telemetry, OWN_PROJECT, user)
  const rulebook = withoutQuotes(services.rulebook)
  const reach = readingReach(telemetry, rulebook)
  return {
    ...services,
    ...reach,
    anyTurn: telemetry,
    rulebook,
    assistant: { ...assistant, ask: (who, chat, question, page) => assistant.ask(who, chat, question, page, reach) },
    investigator: narrowInvestigator(services.investigator),
    evals: { ...evals, evaluators: narrowEvaluators(evals.evaluators, telemetry.reads) },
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

function narrowEvaluators(evaluators: Evaluators, reads: Reads): Evaluators {
  const { labelling, queue } = evaluators
  const visible = async (id: string): Promise<string> =>
    found(await reads.turn(id.trim().toLowerCase()), 'turn').turn.turnId
  return {
    ...evaluators,
    async agreement(name, version) {
      const measured = await evaluators.agreement(name, version)
      return measured && { ...measured, disagreements: measured.disagreements.filter(isShared) }
    },
    labelling: {
      ...labelling,
      conversation: async (name, turnId) => labelling.conversation(name, await visible(turnId)),
      set: async (place, label) => labelling.set({ ...place, turnId: await visible(place.turnId) }, label),
      scoresOf: async (turnId, user) =>
        (await reads.turn(turnId)) ? labelling.scoresOf(turnId, user) : { scores: [], withheld: [] },
    },
    queue: {
      ...queue,
      async draw(evaluator, user, project) {
        if (isShared({ project })) return queue.draw(evaluator, user, project)
        throw new RequestError(403, `the project ${OWN_PROJECT} is for admins`, 'Choose another project.')
      },
    },
  }
}
