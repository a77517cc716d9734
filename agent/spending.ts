import { DAY } from '../store/buckets.ts'
import { formatCount, formatUsd } from '../store/format.ts'
import type { Usage } from '../store/turn.ts'
import type { Workspace } from '../store/workspace.ts'
import { estimateTokens } from './harness/budget.ts'
import type { Prompt, Provider, Reply } from './harness/provider.ts'

export interface Spent {
  tokens: number
  /** Null when some of it was at an unknown price. */
  usd: number | null
}

export const NOTHING_SPENT: Spent = { tokens: 0, usd: 0 }

export function sumSpent(all: Spent[]): Spent {
  return all.reduce(
    (a, b) => ({ tokens: a.tokens + b.tokens, usd: a.usd === null || b.usd === null ? null : a.usd + b.usd }),
    NOTHING_SPENT,
  )
}

export interface DailyLimits {
  dailyUsd: number
  dailyTokens: number
}

export const MAKE_ROOM = 'Raise it, or wait for midnight UTC.'

export function noRoom(over: keyof DailyLimits, { dailyUsd, dailyTokens }: DailyLimits): string {
  const limit = over === 'dailyUsd' ? formatUsd(dailyUsd) : formatCount(dailyTokens, 'token')
  return `The daily budget of ${limit} has no room for the next call`
}

/** The daily budget of all that works in the background. A day is UTC's. */
export interface Spending {
  today(): Spent & { resetsAt: number }
  limits(): DailyLimits
  isPriced(provider: Provider): boolean
  /** Makes the call only if the day has room for the most that it could cost. Otherwise names the limit in the way. */
  pay(
    provider: Provider,
    prompt: Prompt,
    call: () => Promise<Reply>,
  ): Promise<{ reply: Reply; spent: Spent } | { over: keyof DailyLimits }>
}

/** The cost in US dollars, or null when it is unknown. */
export type Price = (provider: Provider, usage: Usage) => number | null

interface Day {
  tokens: number
  usd: number
  unpricedTokens: number
}

export async function openSpending(workspace: Workspace, limits: () => DailyLimits, price: Price): Promise<Spending> {
  const stored = await workspace.collection<Day>('spending')
  // Ahead of the store, so that calls at the same time each see what the others have set aside.
  const days = new Map(stored.items)
  const dateNow = (): string => new Date().toISOString().slice(0, 10)
  const spentOn = (date: string): Day => days.get(date) ?? { tokens: 0, usd: 0, unpricedTokens: 0 }

  function book(date: string, ...entries: [sign: 1 | -1, Spent][]): Promise<void> {
    const day = { ...spentOn(date) }
    for (const [sign, { tokens, usd }] of entries) {
      day.tokens += sign * tokens
      day.usd = Math.max(0, day.usd + sign * (usd ?? 0))
      if (usd === null) day.unpricedTokens += sign * tokens
    }
    days.set(date, day)
    return stored.put(date, day)
  }

  function costOf(provider: Provider, { input, cacheRead, cacheWrite, output }: NonNullable<Reply['usage']>): Spent {
    const usage = { inputTokens: input, cachedInputTokens: cacheRead, cacheWriteTokens: cacheWrite }
    return { tokens: Math.round(input + output), usd: price(provider, { ...usage, outputTokens: output }) }
  }

  return {
    limits,
    today() {
      const { tokens, usd, unpricedTokens } = spentOn(dateNow())
      return { tokens, usd: unpricedTokens > 0 ? null : usd, resetsAt: (Math.floor(Date.now() / DAY) + 1) * DAY }
    },
    isPriced: (provider) => costOf(provider, { input: 1, cacheRead: 0, cacheWrite: 0, output: 1 }).usd !== null,
    async pay(provider, prompt, call) {
      const date = dateNow()
      const estimated = { input: estimateTokens(prompt), cacheRead: 0, cacheWrite: 0 }
      const most = costOf(provider, { ...estimated, output: prompt.maxOutputTokens })
      const [day, { dailyTokens, dailyUsd }] = [spentOn(date), limits()]
      if (day.tokens + most.tokens > dailyTokens) return { over: 'dailyTokens' }
      if (dailyUsd === 0 || day.usd + (most.usd ?? 0) > dailyUsd) return { over: 'dailyUsd' }

      // Booked first, so that a crash in the call errs on the safe side.
      await book(date, [1, most])
      const reply = await call()
      // Some servers report no usage, or 0. A call that was cut short is billed too, and one that was refused is not.
      const usage = reply.usage?.input
        ? reply.usage
        : { ...estimated, output: estimateTokens([reply.text, reply.thoughts, reply.calls]) }
      const spent = sumSpent([
        reply.error !== undefined && !reply.usage ? NOTHING_SPENT : costOf(provider, usage),
        // Nothing tells how far each had come.
        ...Array.from({ length: reply.brokenAttempts ?? 0 }, () => most),
      ])
      await book(date, [-1, most], [1, spent])
      return { reply, spent }
    },
  }
}
