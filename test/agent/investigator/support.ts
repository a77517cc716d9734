import { afterEach, beforeEach, vi } from 'vitest'
import { investigating, jobOf } from '../../support/investigator.ts'
import { startModelServer } from '../../support/model-server.ts'
import { scratchFolder, startTestServer } from '../../support/server.ts'

/** Waits for a value, or for a list with something in it. */
export const until = (look) =>
  vi.waitUntil(
    async () => {
      const value = await look()
      return value?.length === 0 ? false : value
    },
    { timeout: 50_000, interval: 25 },
  )

/** Gives each test a server, a scripted investigator, and a clock that it can put forward. */
export function setUpInvestigator(format = 'compatible') {
  let folder
  const setUp = {
    model: undefined,
    server: undefined,
    status: () => setUp.server.get('/api/investigator'),
    set: async (settings) => (await setUp.server.request('PUT', '/api/investigator', settings)).body,
    runs: async () => (await setUp.server.get('/api/investigator/runs')).runs,
    /** What the model has been asked, for one kind of job. */
    asked: (kind) => setUp.model.requests.map(jobOf).filter((job) => job?.kind === kind),
    async restart(config = {}) {
      await setUp.server.close()
      setUp.server = await startTestServer({ env: setUp.model.env, data: folder.path, config })
    },
    /** Puts the clock forward, and wakes the investigator as its own timer would. */
    async skip(minutes) {
      vi.setSystemTime(Date.now() + minutes * 60_000)
      await setUp.set({})
    },
    /** Resolves once it has done what came due. The second round shows that all of the first is over. */
    async passHours(hours) {
      for (const _half of [1, 2]) {
        await setUp.skip(hours * 30)
        await until(async () => (await setUp.status()).nextRunAt > Date.now() + 60_000)
        await until(async () => (await setUp.runs()).every(({ state }) => state !== 'running'))
      }
    },
  }
  beforeEach(async () => {
    // At a fixed hour, so that no test runs into the next day's budget.
    vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true, now: Date.UTC(2026, 11, 1, 6) })
    folder = scratchFolder()
    setUp.model = await startModelServer(format, investigating())
    setUp.server = await startTestServer({ env: setUp.model.env, data: folder.path })
  })
  afterEach(async () => {
    await setUp.server.close()
    await setUp.model.close()
    folder.remove()
    vi.useRealTimers()
  })
  return setUp
}
