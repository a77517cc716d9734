import { z } from 'zod'
import { definePlannedTool } from '../../agent/harness/planned-tool.ts'
import { previewOf } from '../../agent/harness/preview.ts'
import { defineTool, type Tool } from '../../agent/harness/tool.ts'
import { Refusal } from '../../agent/refusal.ts'
import { excerpt, formatCount } from '../../store/format.ts'
import type { Json } from '../../store/json.ts'
import { nameSchema } from '../case.ts'
import { checkSchema } from '../checks/check.ts'
import { describeCheck } from '../checks/words.ts'
import { afterWaiting } from '../tasks.ts'
import type { Workbench } from '../workbench.ts'
import { findCases } from './changes.ts'
import type { Datasets } from './index.ts'
import { DEFAULTS, LIMITS } from './limits.ts'
import { lineOf } from './lines.ts'
import type { Shelf } from './shelf.ts'
import { gather, type Source, sourceSchema } from './sources.ts'
import { synthesisSchema } from './synthesis.ts'

type Offered = Omit<Datasets, 'tools'>

const PAGE = 25
const pageOf = (name: string): string => `/datasets/${name}`

export function datasetTools(datasets: Offered, shelf: Shelf, bench: Workbench): Tool[] {
  return [
    readTool(datasets),
    addTool(datasets, shelf, bench),
    editTool(datasets, shelf),
    synthesisTool(datasets, bench),
  ]
}

function readTool(datasets: Offered): Tool {
  return defineTool({
    name: 'datasets',
    description:
      "Lists the datasets. With a name, lists that one's cases and latest versions; with a case too, gives it whole.",
    input: z.object({
      name: z.string().trim().optional(),
      case_id: z.string().optional(),
      version: z.int().min(1).optional(),
      search: z.string().optional().describe('Words in the input or the expectations'),
      offset: z.int().min(0).default(0),
    }),
    async run({ name, case_id, version: wanted, search, offset }) {
      if (!name) {
        const all = datasets.list().map(({ createdAt: _, changedAt: __, collecting, ...dataset }) => ({
          ...dataset,
          collecting: collecting.map(({ issueId }) => issueId),
          page: pageOf(dataset.name),
        }))
        return { value: { datasets: all } }
      }
      if (case_id) return { value: JSON.parse(lineOf(await datasets.readCase(name, case_id, wanted))) }
      const { version, total, cases } = await datasets.page(name, { version: wanted, q: search, offset, limit: PAGE })
      const rows = cases.map(({ id, input, expects, toolCalls, source, synthetic }) => ({
        id,
        input: excerpt(input, 100),
        expects,
        tool_calls: toolCalls,
        ...(synthetic ? { synthetic: true } : { turn_id: source?.turnId ?? null }),
      }))
      const versions = (await datasets.versions(name)).slice(0, 5).map(({ at: _, ...rest }) => rest)
      const { description } = datasets.get(name)
      return { value: { name, description, version, total, page: pageOf(name), cases: rows as Json, versions } }
    },
  })
}

function addTool(datasets: Offered, shelf: Shelf, bench: Workbench): Tool {
  const { turnId, exchange, sessionId, project, issueId, examples } = sourceSchema.shape
  const input = z.object({
    dataset: nameSchema,
    turn_id: turnId,
    exchange,
    session_id: sessionId,
    project,
    issue_id: issueId,
    examples,
    keep_collecting: z.boolean().optional().describe("Also add the issue's new turns as they come"),
  })
  function sourceOf({
    dataset: _,
    turn_id,
    session_id,
    issue_id,
    keep_collecting,
    ...rest
  }: z.output<typeof input>): Source {
    const { data, error } = sourceSchema.safeParse({
      ...rest,
      turnId: turn_id,
      sessionId: session_id,
      issueId: issue_id,
    })
    if (!data) throw new Refusal('invalid', error.issues[0]?.message ?? '', 'Give turn_id, session_id or issue_id.')
    if (keep_collecting && !issue_id) throw new Refusal('invalid', 'only an issue can be collected', 'Give issue_id.')
    return data
  }
  return defineTool({
    name: 'add_to_dataset',
    description:
      "Copies a turn, a session or an issue's examples into a dataset as test cases, once the person approves. Makes the dataset if there is none.",
    input,
    async approval(given) {
      const { cases, origin } = await gather(bench, sourceOf(given))
      const had = shelf.has(given.dataset) ? (await shelf.open(given.dataset)).contents : undefined
      const count = formatCount(cases.filter(({ id }) => !had?.has(id)).length, 'case')
      const more = given.keep_collecting ? `, and keep collecting up to ${DEFAULTS.collected} new ones` : ''
      return `Add ${count} from ${origin} to ${had ? 'the' : 'a new'} dataset ${given.dataset}${more}`
    },
    async run(given) {
      const { dataset, issue_id, keep_collecting = false } = given
      const { added, changed, cases, version, ids, skipped } = await datasets.add(dataset, sourceOf(given))
      if (keep_collecting && issue_id) await datasets.collect(dataset, issue_id, DEFAULTS.collected)
      const counts = {
        added,
        there_already: ids.length - added,
        given_a_check: changed,
        skipped_turns: skipped.length,
        cases,
      }
      const why = previewOf(
        skipped.map(({ reason }) => reason),
        1000,
      )
      return { value: { dataset, version, ...counts, why_skipped: why, keep_collecting, page: pageOf(dataset) } }
    },
  })
}

function editTool(datasets: Offered, shelf: Shelf): Tool {
  const input = z.object({
    dataset: z.string().trim(),
    action: z.enum(['expect', 'remove', 'restore', 'stop_collecting']),
    case_ids: z.array(z.string()).min(1).optional().describe('For expect and remove'),
    expect: z.array(checkSchema).max(LIMITS.checks).optional().describe('In place of all that those cases expect'),
    version: z.int().min(1).optional().describe('To restore'),
    issue_id: z.string().optional().describe('To stop collecting'),
  })
  function needed<Value>(value: Value | undefined, key: string): Value {
    if (value === undefined) throw new Refusal('invalid', `that action needs ${key}`, `Give ${key}.`)
    return value
  }
  async function plan({ dataset, action, ...given }: z.output<typeof input>): Promise<[string, () => Promise<object>]> {
    if (action === 'stop_collecting') {
      const { collecting } = datasets.get(dataset)
      const issue = needed(
        collecting.find(({ issueId }) => issueId === given.issue_id),
        'the issue_id of an issue that it collects',
      )
      const stop = (): Promise<object> =>
        datasets.stopCollecting(dataset, issue.issueId).then(() => ({ stopped: true }))
      return [`Stop collecting "${excerpt(issue.title, 200)}" in the dataset ${dataset}`, stop]
    }
    if (action === 'restore') {
      const { version, contents } = await shelf.open(dataset, needed(given.version, 'version'))
      const words = `Restore version ${version} of the dataset ${dataset}, which has ${formatCount(contents.size, 'case')}`
      return [words, () => datasets.restore(dataset, version)]
    }
    const [ids, opened] = [needed(given.case_ids, 'case_ids'), await shelf.open(dataset)]
    const cases = await opened.cases(findCases(opened, ids))
    const which = `${formatCount(cases.length, 'case')} of the dataset ${dataset}:${cases.map((one) => `\n- ${excerpt(one.input)}`).join('')}`
    if (action === 'remove') return [`Remove ${which}`, () => datasets.removeCases(dataset, ids)]
    const expect = needed(given.expect, 'expect')
    const checks = expect.map(
      (check) => `\n- ${check.type === 'judge' ? `Judge: ${check.rubric}` : describeCheck(check)}`,
    )
    const words = `Replace the expectations of ${which}\nwith:${checks.join('') || ' none'}`
    return [words, () => datasets.setExpectations(dataset, ids, expect)]
  }
  return definePlannedTool({
    name: 'edit_dataset',
    description:
      'Sets what cases expect, removes cases, restores a version or stops collecting, once the person approves.',
    input,
    propose: (given) => plan(given).then(([action, change]) => ({ action, plan: change })),
    run: async (change, { dataset }) => ({ value: { ...(await change()), page: pageOf(dataset) } }),
  })
}

function synthesisTool(datasets: Offered, { tasks }: Workbench): Tool {
  const { ids, each, guidance } = synthesisSchema.shape
  return defineTool({
    name: 'synthesise_cases',
    description:
      "Has a model write variations of a dataset's real cases, once the person approves. Duplicates are dropped.",
    input: z.object({ dataset: z.string().trim(), case_ids: ids, each, guidance }),
    async approval({ dataset, case_ids, ...asked }) {
      const { sources, provider } = await datasets.planSynthesis(dataset, { ...asked, ids: case_ids })
      const what = `${formatCount(asked.each, 'variation')} each of ${formatCount(sources.length, 'case')}`
      return `Have ${provider.model} write ${what}, and add them to the dataset ${dataset}${asked.guidance ? `\nGuidance: ${asked.guidance}` : ''}`
    },
    async run({ dataset, case_ids, ...asked }, { signal }) {
      const { taskId } = await datasets.synthesise(dataset, { ...asked, ids: case_ids })
      return afterWaiting(tasks, taskId, signal)
    },
  })
}
