import { Refusal } from '../../agent/refusal.ts'
import type { Label } from '../../store/labels.ts'
import { isReplayId } from '../../store/replays.ts'
import type { Score } from '../../store/scores.ts'
import type { Step } from '../case.ts'
import { partsToJudge } from '../checks/judge.ts'
import type { Workbench } from '../workbench.ts'
import { type Book, type Evaluator, scopeOf, versionOf, vetJudge } from './book.ts'
import { ownLabels, type Queue } from './queue.ts'
import { findTurn, subjectOf } from './subject.ts'

interface Place {
  name: string
  turnId: string
  user: string
}

/** The score is that of the version in use, and is null until the person has a label. */
export interface Verdicts {
  label: Label | null
  score: Score | null
}

/** People's side of a judge. No tool is given it, so that no model can write a label. */
export interface Labelling {
  /** What the judge is shown, uncut. */
  conversation(
    name: string,
    turnId: string,
  ): Promise<{ project: string; turnId: string; system: string; before: Step[]; toJudge: Step[] }>
  /** Null takes the label back. */
  set(place: Place, label: Pick<Label, 'good' | 'note'> | null): Promise<Verdicts>
  round(name: string, user: string): Promise<(Verdicts & { turnId: string })[]>
  verdicts(place: Place): Promise<Verdicts>
  /** For a turn's page. `withheld` names the judges in whose round it waits, whether they have scored it or not. */
  scoresOf(turnId: string, user: string): Promise<{ scores: Score[]; withheld: string[] }>
}

export function createLabelling(
  bench: Workbench,
  { book, queue, onLabelled }: { book: Book; queue: Queue; onLabelled(name: string): Promise<unknown> },
): Labelling {
  const { labels, scores } = bench.telemetry
  const judgeOf = (name: string): Evaluator => vetJudge(book.get(name))

  async function withScores<Item extends { turnId: string; label: Label | null }>(
    { name, inUse }: Evaluator,
    items: Item[],
  ): Promise<(Item & Verdicts)[]> {
    const labelled = items.flatMap(({ turnId, label }) => (label ? turnId : []))
    const shown = await scores.ofTurns(labelled, { evaluator: name, version: inUse })
    return items.map((item) => ({ ...item, score: shown.find(({ turnId }) => turnId === item.turnId) ?? null }))
  }

  const verdicts: Labelling['verdicts'] = async ({ name, turnId, user }) => {
    const [label = null] = await ownLabels(bench.telemetry, judgeOf(name), user, [turnId])
    const [item] = await withScores(judgeOf(name), [{ turnId, label }])
    return { label, score: item?.score ?? null }
  }

  return {
    verdicts,
    round: async (name, user) => withScores(judgeOf(name), await queue.round(judgeOf(name), user)),
    async conversation(name, given) {
      const scope = scopeOf(versionOf(judgeOf(name)).check)
      const detail = await findTurn(bench, given)
      const subject = await subjectOf(bench, detail, scope)
      const { project, turnId } = detail.turn
      return { project, turnId, system: subject.system, ...partsToJudge(subject, scope) }
    },
    async set({ name, turnId: given, user }, label) {
      judgeOf(name)
      const { project, turnId } = (await findTurn(bench, given)).turn
      if (isReplayId(turnId))
        throw new Refusal('invalid', 'a replay cannot be labelled', 'Label a turn of real traffic.')
      const key = { turnId, name, author: user }
      await (label ? labels.set({ ...key, ...label, project }) : labels.remove(key))
      await onLabelled(name)
      return verdicts({ name, turnId, user })
    },
    async scoresOf(turnId, user) {
      const withheld: string[] = []
      for (const evaluator of book.list())
        if ((await queue.waiting(evaluator, user)).includes(turnId)) withheld.push(evaluator.name)
      const isShown = ({ evaluator, version }: Score): boolean =>
        !withheld.includes(evaluator) && book.find(evaluator)?.inUse === version
      return { scores: (await scores.ofTurns([turnId])).filter(isShown), withheld }
    },
  }
}
