import { totalmem } from 'node:os'
import { StoreUnavailableError } from '../failures.ts'
import type { Connect } from './database.ts'

/** The rest of 1.5 GB is for the requests in hand and the turns being derived. A larger query spills to disk. */
export const MEMORY_LIMIT: number = 512 * 2 ** 20
const RAISED_FOR_MS = 60_000

const UNITS: Record<string, number> = { KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 }

/**
 * DuckDB reads a column 2,048 rows at a time, which for very large spans is more than the limit. They would never be
 * scanned or shown. So our own work that cannot fit is done again under a higher limit, which holds for a minute.
 * SQL from users is not, since the door has put its errors in other words.
 */
export function withHeadroom(connect: Connect, isIdle: () => boolean): { connect: Connect; stop(): void } {
  const most = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY) / 2
  let limit = MEMORY_LIMIT
  let timer: NodeJS.Timeout | undefined

  async function setLimit(bytes: number): Promise<void> {
    await connect((connection) => connection.run(`SET GLOBAL memory_limit = '${Math.floor(bytes)}B'`))
    limit = bytes
  }

  function lowerLater(): void {
    clearTimeout(timer)
    timer = setTimeout(() => setLimit(MEMORY_LIMIT).catch(lowerLater), RAISED_FOR_MS).unref()
  }

  /** Zero where the work may only have been crowded out by other work. */
  function neededFor(error: unknown, tried: number): number {
    if (!(error instanceof StoreUnavailableError) || !/Out of Memory|failed to allocate/.test(error.message)) return 0
    const [, figure = '0', unit = ''] = /of size ([\d.]+) (\w+)/.exec(error.message) ?? []
    const asked = Number(figure) * (UNITS[unit] ?? 1)
    return asked >= tried / 4 || isIdle() ? Math.min(most, Math.max(tried * 2, tried + asked * 2)) : 0
  }

  const roomy: Connect = (work) => {
    const tried = limit
    return connect(work).catch(async (error) => {
      const needed = neededFor(error, tried)
      if (needed <= tried) throw error
      if (needed > limit) await setLimit(needed)
      lowerLater()
      return roomy(work)
    })
  }

  return { connect: roomy, stop: () => clearTimeout(timer) }
}
