import type { Demo, DemoStatus } from '../api/demo.ts'
import type { Holding, Trail } from '../store/erasure.ts'
import type { Workspace } from '../store/workspace.ts'
import { DEMO_PROJECT, runDemoAgent } from './demo-agent.ts'

export interface DemoOptions {
  workspace: Workspace
  ownUrl(): string
  ownKey: string
}

/** Kept from the first attempt on. A week with the same end has the same spans, and those are stored once. */
interface Week {
  endsAt: number
  sent: boolean
}

const WEEK = 'week'

export async function openDemo({ workspace, ownUrl, ownKey }: DemoOptions): Promise<Demo> {
  const weeks = await workspace.collection<Week>('demo')
  const stopping = new AbortController()
  let status = statusAtStart(weeks.items.get(WEEK))
  let loading = Promise.resolve()

  async function load(): Promise<void> {
    const endsAt = weeks.items.get(WEEK)?.endsAt ?? Date.now()
    await weeks.put(WEEK, { endsAt, sent: false })
    await runDemoAgent({ url: ownUrl(), key: ownKey, endsAt }, stopping.signal, ({ state, progress }) => {
      status = statusOf(state, { progress })
    })
    await weeks.put(WEEK, { endsAt, sent: true })
    status = statusOf('loaded')
  }

  function current(): DemoStatus {
    if (status.state === 'loaded' && !weeks.items.has(WEEK)) status = statusOf('absent')
    return status
  }

  return {
    status: current,
    load(): void {
      if (current().state !== 'absent' && status.state !== 'failed') return
      status = statusOf('sending')
      loading = load().catch((error: Error) => {
        status = statusOf('failed', { failure: error.message })
      })
    },
    stop(): Promise<void> {
      stopping.abort()
      return loading
    },
  }
}

/** Once its project is deleted, it can be loaded again. */
export async function demoOf(workspace: Workspace, { project }: Trail): Promise<Holding> {
  const weeks = await workspace.collection<Week>('demo')
  return { what: 'demos', count: 0, remove: async () => (project === DEMO_PROJECT ? weeks.remove(WEEK) : undefined) }
}

function statusAtStart(week: Week | undefined): DemoStatus {
  if (!week) return statusOf('absent')
  return week.sent
    ? statusOf('loaded')
    : statusOf('failed', { failure: 'The server stopped before all of it was sent.' })
}

function statusOf(state: DemoStatus['state'], details: Partial<DemoStatus> = {}): DemoStatus {
  return { state, project: DEMO_PROJECT, progress: null, failure: null, ...details }
}
