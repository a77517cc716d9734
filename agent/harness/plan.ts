import { z } from 'zod'
import { excerpt } from '../../store/format.ts'
import type { Run, Settings } from './agent.ts'
import { lastRun, ofType, type PlanItem } from './events.ts'
import type { Reply } from './provider.ts'
import { defineTool, type Tool, ToolError } from './tool.ts'

// The plan is a ranked list that the harness owns. Its first open item is the next task, so nothing is "in progress".

const MAX_ITEMS = 12
const MAX_LENGTH = 200

const PLAN_RULES: Record<Settings['plan'], string> = {
  none: '',
  tool:
    'The first open item is your next task. Close finished items with `done` on your next working call or on finish, ' +
    'never with a call of their own. Give an item that cannot be done to finish as `blocked`, with the reason. ' +
    'Call plan again only to add items or to reorder them.',
  inline:
    'The first open item is your next task. To change the plan, write the changed lines beside your next call, inside ' +
    '<plan></plan>: "1. [ ] open", "1. [x] done", "1. [!] blocked: the reason". Lines that you leave out stay as they are.',
}

export const HOW_TO_PLAN: Record<Settings['plan'], string> = {
  none: '',
  tool: 'A simple question needs no plan. For one of several parts, call plan together with your first working call.',
  inline:
    'A simple question needs no plan. For one of several parts, write a plan beside your first call, inside ' +
    '<plan></plan>, with a line such as "1. [ ] Find the slow turns" for each part.',
}

export function planOf({ log }: Pick<Run, 'log'>): PlanItem[] {
  return ofType(lastRun(log.events), 'planned').at(-1)?.items ?? []
}

async function setPlan(run: Run, items: PlanItem[]): Promise<void> {
  if (JSON.stringify(items) !== JSON.stringify(planOf(run))) await run.log.append({ type: 'planned', items })
}

const BOXES = { open: '[ ]', done: '[x]', blocked: '[!]' }

/** It goes at the end of every call, with its rules beside it. Earlier copies stay, as history is never rewritten. */
export function planNote(run: Run): string {
  const items = planOf(run)
  if (items.length === 0) return ''
  const next = items.find((item) => item.state === 'open')
  const lines = items.map(
    (item) =>
      `${item.id}. ${BOXES[item.state]} ${item.text}${item.reason ? `: ${item.reason}` : ''}${item === next ? '  <- next' : ''}`,
  )
  return ['Your plan:', ...lines, next ? PLAN_RULES[run.agent.settings.plan] : 'Nothing is open. Call finish.'].join(
    '\n',
  )
}

export function planTool(run: Run): Tool {
  return defineTool({
    name: 'plan',
    description: 'Adds parts of the work to your plan, the next one first. Send it together with a working call.',
    input: z.object({ items: z.array(z.string().trim().min(1)).min(1).max(MAX_ITEMS) }),
    async run({ items }) {
      const before = planOf(run)
      let lastId = before.length
      const named = [...new Set(items.map((item) => excerpt(item, MAX_LENGTH)))].map(
        (text): PlanItem =>
          before.find((item) => item.text === text) ?? { id: ++lastId, text, state: 'open', reason: null },
      )
      if (lastId > 2 * MAX_ITEMS)
        throw new ToolError('the plan would be too long', 'Work through the items that it has.')
      // An open item that is left out stays, or leaving it out would be a way past the gate.
      await setPlan(run, [...new Set([...before.filter(({ state }) => state !== 'open'), ...named, ...before])])
      return { value: 'The plan is set.' }
    },
  })
}

/** Every tool takes these, so that closing an item rides on a working call. */
export const CLOSING = z.object({
  done: z.array(z.coerce.number().int()).optional().describe('Plan items that are now done'),
})

export const BLOCKING = z.object({
  blocked: z
    .array(z.object({ item: z.coerce.number().int(), reason: z.string().trim().min(1) }))
    .optional()
    .describe('Plan items that cannot be done'),
})

export function closeItems(
  run: Run,
  { done = [], blocked = [] }: z.output<typeof CLOSING & typeof BLOCKING>,
): Promise<void> {
  return setPlan(
    run,
    planOf(run).map((item): PlanItem => {
      const reason = blocked.find((one) => one.item === item.id)?.reason
      if (reason) return { ...item, state: 'blocked', reason: excerpt(reason, MAX_LENGTH) }
      return done.includes(item.id) ? { ...item, state: 'done', reason: null } : item
    }),
  )
}

const INLINE_PLAN = /<plan>([\s\S]*?)(?:<\/plan>|$)/gi
const LINE = /^(?:[-*] ?)?(?:(\d{1,3})[.)] ?)?\[([ x!]?)\] ?(.*?)(?: <- next)?$/i

export function withoutInlinePlan(text: string): string {
  return text.replace(INLINE_PLAN, '').trim()
}

/** In the mode without a plan tool, the harness reads the plan from what the model wrote. */
export async function readInlinePlan(run: Run, { text, thoughts }: Pick<Reply, 'text' | 'thoughts'>): Promise<void> {
  if (run.agent.settings.plan !== 'inline') return
  const block = [...`${thoughts}\n${text}`.matchAll(INLINE_PLAN)].at(-1)?.[1] ?? ''
  const before = planOf(run)
  const written = new Map<number, PlanItem>()
  const lines = block.split('\n', 100).map((line) => LINE.exec(excerpt(line, 2 * MAX_LENGTH)))
  for (const [, number, box = '', words = ''] of lines.filter((line) => line !== null)) {
    const known = before.find((item) => (number ? item.id === Number(number) : words.startsWith(item.text)))
    const id = known?.id ?? Number(number ?? Math.max(0, ...before.map((item) => item.id), ...written.keys()) + 1)
    const state = box === '!' ? 'blocked' : box.trim() ? 'done' : 'open'
    const [task = '', ...why] = state === 'blocked' ? words.split(':') : [words]
    const reason = state === 'blocked' ? excerpt(why.join(':').trim() || words, MAX_LENGTH) : null
    if (known || task)
      written.set(id, {
        id,
        text: known && state !== 'open' ? known.text : excerpt(task || (known?.text ?? ''), MAX_LENGTH),
        state,
        reason,
      })
  }
  // A plan that is written out whole also gives a new ranking.
  const isWhole = before.every(({ id }) => written.has(id))
  const items = new Map([...(isWhole ? [] : before.map((item) => [item.id, item] as const)), ...written])
  await setPlan(run, [...items.values()].slice(0, 2 * MAX_ITEMS))
}
