import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { SHUTDOWN } from '../agent/harness/endings.ts'
import { defineTool, type Tool, ToolError } from '../agent/harness/tool.ts'
import { OWN_FAULT, Refusal, withHint } from '../agent/refusal.ts'
import { randomId } from '../store/ids.ts'
import type { Workspace } from '../store/workspace.ts'

export const TASK_KINDS = ['synthesise', 'optimise', 'score', 'align'] as const
export const TASK_STATES = ['running', 'done', 'failed', 'cancelled'] as const

/** Work by a model that a person asked for, and that takes too long for one request. */
export interface Task {
  taskId: string
  kind: (typeof TASK_KINDS)[number]
  /** The name of its dataset, prompt or evaluator. */
  subject: string
  state: (typeof TASK_STATES)[number]
  done: number
  total: number
  /** What it is doing, what came of it, or why it failed. */
  note: string
  /** The page that shows what came of it. */
  path: string | null
  startedAt: number
}

export interface TaskIo {
  signal: AbortSignal
  progress(done: number, total: number, note: string): void
}

export interface Tasks {
  /** One of a kind runs for a subject at a time. A `ToolError` from the work is its failure's note. */
  begin(
    about: Pick<Task, 'kind' | 'subject'>,
    work: (io: TaskIo) => Promise<Pick<Task, 'note' | 'path'>>,
  ): Promise<Task>
  get(taskId: string): Task
  latest(kind: Task['kind'], subject: string): Task | null
  cancel(taskId: string): Promise<Task>
  /** Resolves when it ends, or after a while in any case, so that a tool can call it. */
  wait(taskId: string, signal: AbortSignal): Promise<Task>
  stop(): Promise<void>
}

const TOOL_WAIT_MS = 45_000

/** Resolves when the work ends, the signal aborts, or a tool has waited long enough. */
export async function waitAWhile(work: Promise<unknown> | undefined, signal: AbortSignal): Promise<void> {
  await Promise.race([work, sleep(TOOL_WAIT_MS, undefined, { signal, ref: false }).catch(() => undefined)])
}
const CUT_OFF = 'The server stopped before it was done. Start it again.'

/** Only the latest task of a kind is kept for a subject. */
export async function openTasks(workspace: Workspace, onError: (error: unknown) => void): Promise<Tasks> {
  const stored = await workspace.collection<Task>('tasks')
  const tasks = new Map(stored.items)
  for (const task of tasks.values())
    if (task.state === 'running') Object.assign(task, { state: 'failed', note: CUT_OFF })
  const running = new Map<string, { stopper: AbortController; ended: Promise<void> }>()

  function get(taskId: string): Task {
    const task = [...tasks.values()].find((one) => one.taskId === taskId)
    if (!task) throw new Refusal('absent', 'no such task', 'A later one of its kind has taken its place.')
    return task
  }

  function failureOf(error: unknown, { aborted, reason }: AbortSignal): Partial<Task> {
    if (aborted) return reason === SHUTDOWN ? { state: 'failed', note: CUT_OFF } : { state: 'cancelled', note: '' }
    if (error instanceof ToolError) return { state: 'failed', note: withHint(error) }
    onError(error)
    return { state: 'failed', note: OWN_FAULT }
  }

  async function cancel(taskId: string, reason?: string): Promise<Task> {
    running.get(taskId)?.stopper.abort(reason)
    await running.get(taskId)?.ended
    return get(taskId)
  }

  return {
    async begin(about, work) {
      const key = `${about.kind} ${about.subject}`
      if (tasks.get(key)?.state === 'running')
        throw new Refusal('conflict', `that is running already for ${about.subject}`, 'Wait for it, or cancel it.')
      const taskId = randomId()
      const task: Task = {
        ...about,
        taskId,
        state: 'running',
        done: 0,
        total: 0,
        note: '',
        path: null,
        startedAt: Date.now(),
      }
      tasks.set(key, task)
      const stopper = new AbortController()
      const { signal } = stopper
      const ended = stored
        .put(key, task)
        .then(() => work({ signal, progress: (done, total, note) => Object.assign(task, { done, total, note }) }))
        .then(
          (outcome) => ({ ...outcome, state: 'done' }),
          (error) => failureOf(error, signal),
        )
        .then((ending) => stored.put(key, Object.assign(task, ending)))
        .catch(onError)
        .finally(() => running.delete(taskId))
      running.set(taskId, { stopper, ended })
      return task
    },
    get,
    latest: (kind, subject) => tasks.get(`${kind} ${subject}`) ?? null,
    cancel: (taskId) => cancel(taskId),
    async wait(taskId, signal) {
      const task = get(taskId)
      await waitAWhile(running.get(taskId)?.ended, signal)
      return task
    },
    async stop() {
      await Promise.all([...running.keys()].map((taskId) => cancel(taskId, SHUTDOWN)))
    },
  }
}

/** What a tool that began a task gives its model. */
export async function afterWaiting(
  tasks: Tasks,
  taskId: string,
  signal: AbortSignal,
): Promise<{ value: Record<string, string | number | null> }> {
  const { state, done, total, note, path } = await tasks.wait(taskId, signal)
  return { value: { task: taskId, state, done, total, note, page: path } }
}

export function waitTool(tasks: Tasks): Tool {
  return defineTool({
    name: 'wait_for_task',
    description: 'Waits a while for a task that is still running, and says how it stands.',
    input: z.object({ task: z.string() }),
    run: ({ task }, { signal }) => afterWaiting(tasks, task.trim(), signal),
  })
}
