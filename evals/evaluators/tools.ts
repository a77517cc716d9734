import { z } from 'zod'
import { definePlannedTool } from '../../agent/harness/planned-tool.ts'
import { defineTool, type Tool, ToolError } from '../../agent/harness/tool.ts'
import { percent, tidy } from '../../agent/tools/numbers.ts'
import { chooseProject, projectInput } from '../../agent/tools/project.ts'
import { excerpt } from '../../store/format.ts'
import { nameSchema } from '../case.ts'
import { checkSchema } from '../checks/check.ts'
import { describeCheck } from '../checks/words.ts'
import { afterWaiting } from '../tasks.ts'
import type { Workbench } from '../workbench.ts'
import { trialOf } from './agreement.ts'
import { isJudge, poolOf, versionOf, vetRevision } from './book.ts'
import type { Keeper } from './index.ts'
import { MOST_SAMPLED, type ScoringWish } from './jobs.ts'
import { ratesOf } from './rates.ts'

const SHOWN = 8
const name = nameSchema
const version = z.int().min(1).optional().describe('By default the one in use')

/** None of them can write a label. */
export function evaluatorTools(keeper: Keeper, bench: Workbench): Tool[] {
  const { book, jobs } = keeper
  const { telemetry, tasks } = bench

  async function describe(wanted: string, number: number | undefined, project: string | undefined): Promise<object> {
    const evaluator = book.get(wanted)
    const shown = versionOf(evaluator, number)
    const without = await keeper.waiting(evaluator)
    const { passed, failed, unknown, errors } = await ratesOf(telemetry.scores, evaluator, { ...shown, project })
    const of = { evaluator: wanted, version: shown.version }
    const query = { verdict: 'fail', without, offset: 0, limit: SHOWN } as const
    const failing = await telemetry.scores.list(poolOf(shown.check, project), of, query)
    const agreement = await keeper.agreement(wanted, shown.version)
    return {
      name: wanted,
      page: `/evaluators/${wanted}`,
      version: shown.version,
      in_use: evaluator.inUse,
      versions: evaluator.versions.map((one) => one.version),
      check: shown.check,
      live: evaluator.live && { project: evaluator.live.project, share: evaluator.live.share },
      sampled: { passed, failed, unknown, errors, pass_percent: percent(passed, passed + failed) },
      latest_failing: failing.scores.map(({ turnId, reason }) => ({ turn_id: turnId, reason: excerpt(reason, 200) })),
      agreement_with_people: agreement && {
        standing: agreement.standing,
        summary: agreement.summary,
        kappa: agreement.kappa,
        confusion: agreement.confusion,
        labelled_but_unscored: agreement.unscored.length,
        against_parent: (await trialOf(bench, evaluator, shown))?.summary,
        labelling_page: `/labelling/${wanted}`,
        // A model that may rewrite the rubric is not shown the turns that would test it.
        disagreements: agreement.disagreements
          .filter(({ isHeldOut, turnId }) => !isHeldOut && !without.includes(turnId))
          .slice(0, SHOWN)
          .map(({ turnId, good, labels, score }) => ({
            turn_id: turnId,
            people: good ? 'pass' : 'fail',
            notes: labels.flatMap(({ note }) => (note ? excerpt(note, 200) : [])),
            judge_reason: excerpt(score.reason, 200),
          })),
      },
    }
  }

  const scoring = z.object({
    name,
    version,
    turns: z.enum(['sample', 'labelled']),
    count: z.int().min(1).max(MOST_SAMPLED).default(50).describe('Of a sample'),
    project: z.string().describe('Of a sample. * for all but tracehound').default('*'),
  })
  async function wishOf(given: z.output<typeof scoring>): Promise<ScoringWish> {
    return { ...given, project: await chooseProject(telemetry.reads, given.project, { project: undefined }) }
  }

  return [
    defineTool({
      name: 'evaluators',
      description: "The evaluators; or one, with its pass rate, failing turns and agreement with people's labels.",
      input: z.object({ name: name.optional(), version, project: projectInput }),
      async run(given, context) {
        const project = await chooseProject(telemetry.reads, given.project, context)
        if (given.name) return { value: tidy(await describe(given.name, given.version, project)) }
        const evaluators = book.list().map((one) => {
          const { check, version: inUse, isAligned } = keeper.read(one.name)
          return {
            name: one.name,
            version: inUse,
            passes_if: describeCheck(check),
            aligned: isAligned,
            live: !!one.live,
          }
        })
        return { value: { evaluators } }
      },
    }),
    defineTool({
      name: 'try_check',
      description: 'Runs a check on one turn, and saves nothing. The person approves it.',
      input: z.object({ check: checkSchema, turn_id: z.string() }),
      approval: async ({ check, turn_id }) =>
        `Try this on the turn ${excerpt(turn_id)}${check.type === 'judge' ? ', from the daily budget' : ''}\n${describeCheck(check)}`,
      async run({ check, turn_id }, { signal }) {
        const { turnId, result } = await keeper.tryOn(check, { turnId: turn_id }, signal)
        return { value: { turn_id: turnId, verdict: result.verdict, reason: result.detail } }
      },
    }),
    definePlannedTool({
      name: 'save_evaluator',
      description: 'Makes an evaluator, or a new version of one, and puts it in use, once the person approves.',
      input: z.object({ name, check: checkSchema, note: z.string().max(1000).default('').describe('What changed') }),
      async propose({ name: wanted, check }) {
        const known = book.find(wanted)
        if (known) vetRevision(known, check)
        else book.vetName(wanted)
        const action = known ? `Use a new version of the evaluator ${wanted}` : `Make the evaluator ${wanted}`
        return { action: `${action}\n\n${JSON.stringify(check, null, 2)}`, plan: { isRevision: known !== undefined } }
      },
      async run({ isRevision }, { name: wanted, check, note }) {
        const saved = await (isRevision
          ? keeper.revise(wanted, { check, note, heldOutOnly: check.type === 'judge' })
          : keeper.create(wanted, { check, note }))
        return { value: { name: wanted, version: saved.version, page: `/evaluators/${wanted}` } }
      },
    }),
    defineTool({
      name: 'set_evaluator',
      description: 'Chooses the version in use, or the share of live traffic that is scored, once the person approves.',
      input: z.object({
        name,
        version: version.describe('To put in use'),
        live_share: z.number().min(0).max(1).optional().describe('0 switches it off'),
        live_project: z.string().min(1).optional(),
      }),
      async approval({ name: wanted, version: number, live_share: share, live_project: project }) {
        const evaluator = book.get(wanted)
        if (number === undefined && share === undefined)
          throw new ToolError('nothing is asked for', 'Give version or live_share.')
        if (share && !(await telemetry.reads.projects()).some((one) => one.project === project))
          throw new ToolError('live scoring needs a project that has traces', 'Give its exact name as live_project.')
        const cost = isJudge(evaluator) ? ", sending them to the judge's model, from the daily budget" : ''
        const changes = [
          number && `use version ${versionOf(evaluator, number).version}`,
          share && `score ${percent(share, 1)}% of the turns of ${project} from now on${cost}`,
          share === 0 && 'stop scoring live traffic',
        ]
        return `Have the evaluator ${wanted} ${changes.filter(Boolean).join(', and ')}`
      },
      async run({ name: wanted, version: number, live_share: share, live_project: project }) {
        if (share !== undefined) await keeper.setLive(wanted, share && project ? { project, share } : null)
        if (number) await keeper.use(wanted, number)
        const { inUse, live } = book.get(wanted)
        return { value: { name: wanted, in_use: inUse, live_share: live?.share ?? 0 } }
      },
    }),
    definePlannedTool({
      name: 'score_turns',
      description: 'Scores a sample of stored turns, or those that people have labelled, once the person approves.',
      input: scoring,
      async propose(given) {
        const wish = { ...(await wishOf(given)), version: given.version ?? book.get(given.name).inUse }
        return { action: (await jobs.score(given.name, wish)).description, plan: wish }
      },
      async run(wish, given, { signal }) {
        const job = await jobs.score(given.name, wish)
        return afterWaiting(tasks, (await job.begin()).taskId, signal)
      },
    }),
    defineTool({
      name: 'align_judge',
      description: "Revises a judge on half of people's labels and tests it on the rest, once the person approves.",
      input: z.object({ name }),
      approval: async (given) => (await jobs.align(given.name)).description,
      async run(given, { signal }) {
        const job = await jobs.align(given.name)
        return afterWaiting(tasks, (await job.begin()).taskId, signal)
      },
    }),
  ]
}
