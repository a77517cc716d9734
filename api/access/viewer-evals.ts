import { OWN_PROJECT } from '../../agent/own-project.ts'
import type { Evaluators } from '../../evals/evaluators/index.ts'
import type { Evals } from '../../evals/index.ts'
import type { Reads } from '../../store/reads.ts'
import { found, RequestError } from '../errors.ts'

type Marked = { adminsOnly?: true | undefined }

const isShared = ({ adminsOnly }: Marked): boolean => !adminsOnly

function shared<Item extends Marked>(item: Item): Item {
  if (isShared(item)) return item
  throw new RequestError(403, 'this is for admins', "It holds Tracehound's own traces, which have people's chats.")
}

/** A reading of what its first argument names. It is checked afterwards, in case it has become private meanwhile. */
function ifShared<Rest extends unknown[], Result>(
  find: (name: string) => Marked,
  read: (name: string, ...rest: Rest) => Promise<Result>,
): (name: string, ...rest: Rest) => Promise<Result> {
  return (name, ...rest) => read(name, ...rest).finally(() => shared(find(name)))
}

/** Cases are copies of turns, so the store cannot leave them out. `reads` are the viewer's. */
export function viewerEvals(evals: Evals, reads: Reads): Evals {
  const { datasets, experiments, replays } = evals
  // The issue that it collects from may be one of ours.
  const withoutIssues: Pick<ReturnType<typeof datasets.get>, 'collecting'> = { collecting: [] }
  return {
    ...evals,
    datasets: {
      ...datasets,
      list: () => datasets.list().flatMap((one) => (isShared(one) ? { ...one, ...withoutIssues } : [])),
      get: (name) => ({ ...shared(datasets.get(name)), ...withoutIssues }),
      read: ifShared(datasets.get, datasets.read),
      page: ifShared(datasets.get, datasets.page),
      readCase: ifShared(datasets.get, datasets.readCase),
      versions: ifShared(datasets.get, datasets.versions),
      differences: ifShared(datasets.get, datasets.differences),
    },
    experiments: {
      ...experiments,
      list: () => experiments.list().filter(isShared),
      get: (id) => shared(experiments.get(id)),
      results: ifShared(experiments.get, experiments.results),
      trials: ifShared(experiments.get, experiments.trials),
    },
    replays: { ...replays, list: () => replays.list().filter(isShared), get: (id) => replays.get(id).then(shared) },
    evaluators: narrowEvaluators(evals.evaluators, reads),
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
      return (
        measured && {
          ...measured,
          disagreements: measured.disagreements.filter(({ project }) => project !== OWN_PROJECT),
        }
      )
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
        if (project !== OWN_PROJECT) return queue.draw(evaluator, user, project)
        throw new RequestError(403, `the project ${OWN_PROJECT} is for admins`, 'Choose another project.')
      },
    },
  }
}
