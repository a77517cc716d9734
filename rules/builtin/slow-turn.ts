import { z } from 'zod'
import { excerpt, formatCount, formatDuration } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import { ofAgent } from '../answer.ts'
import { baselineOptions, limitOf } from '../baseline.ts'
import { criticalPath, type Stretch } from '../critical-path.ts'
import { defineRule, type Rule } from '../rule.ts'

const options = {
  limitSeconds: z.number().positive().default(60).describe('A turn that takes longer is slow'),
  ...baselineOptions(3),
  minExcessSeconds: z
    .number()
    .nonnegative()
    .default(5)
    .describe('A turn is not slow by its baseline until it is this much over the usual'),
}

/** A turn that takes this many times its fixed limit is severe. */
const SEVERE_FACTOR = 3
const MAX_SPANS_SHOWN = 20

export const slowTurn: Rule<typeof options> = defineRule({
  id: 'slow-turn',
  summary: 'A turn keeps its user waiting for too long.',
  advice:
    'Start with what the finding names. For a tool, set a timeout. For the model, take fewer steps or make ' +
    'independent calls side by side. Idle time is work that has no span: add one.',
  severity: 'medium',
  needs: ['history'],
  judgesOpenTurns: true,
  options,

  async *check(turn, context) {
    const { limitSeconds, minExcessSeconds, timesUsual } = context.options()
    const limit = await limitOf(turn.durationMs ?? 0, {
      fixed: limitSeconds * 1000,
      minExcess: minExcessSeconds * 1000,
      timesUsual,
      samples: () => context.recent('turn-ms', turn.agent),
      format: formatDuration,
    })
    if (!limit) return
    const limitMs = limit.value
    const path = criticalPath(turn)
    const waitedMs = totalMs(path.filter((stretch) => stretch.cause === 'person'))
    const busyMs = (turn.durationMs ?? 0) - waitedMs
    const shares = sharesOf(path)
    const [main] = shares
    if (busyMs <= limitMs || !main) return

    const named = shares.filter((share, index) => index < 3 && share.ms >= busyMs / 50)
    const where = named.map((share) => `${formatDuration(share.ms)} ${share.where}${share.calls}`).join(', ')
    const apart = waitedMs > 0 ? `, not counting ${formatDuration(waitedMs)} of waiting for a person` : ''
    const longest = main.stretches.toSorted((a, b) => b.durationMs - a.durationMs).slice(0, MAX_SPANS_SHOWN)
    yield {
      tool: main.stretches[0].cause === 'tool' ? main.stretches[0].name : null,
      groupBy: [turn.agent ?? '', main.where],
      key: '',
      title: `Turns${ofAgent(turn)} are slow, with most of the time ${main.where}`,
      message: `The turn ${turn.closed ? 'took' : 'has run for'} ${formatDuration(busyMs)} (${limit.text})${apart}: ${where}`,
      severity: busyMs >= limitSeconds * 1000 * SEVERE_FACTOR ? 'high' : 'medium',
      spanIds: [turn.topSpanId, ...longest.flatMap((stretch) => stretch.spanId ?? [])],
      waste: excessIn(
        shares.flatMap((share) => share.stretches.toReversed()),
        busyMs - limitMs,
      ).map((time) => ({ time })),
    }
  },
})

function totalMs(stretches: Stretch[]): number {
  return stretches.reduce((sum, stretch) => sum + stretch.durationMs, 0)
}

type Share = { where: string; calls: string; ms: number; stretches: [Stretch, ...Stretch[]] }

/** The largest first. */
function sharesOf(path: Stretch[]): Share[] {
  const whereOf = ({ cause, name }: Stretch): string =>
    cause === 'idle'
      ? 'idle'
      : cause === 'model'
        ? 'in the model'
        : `in ${cause === 'tool' ? 'the tool ' : ''}${excerpt(name)}`
  return [
    ...groupBy(
      path.filter((stretch) => stretch.cause !== 'person'),
      whereOf,
    ),
  ]
    .map(([where, stretches]) => {
      const count = new Set(stretches.map((stretch) => stretch.spanId)).size
      return { where, stretches, ms: totalMs(stretches), calls: count > 1 ? ` (${formatCount(count, 'call')})` : '' }
    })
    .sort((a, b) => b.ms - a.ms)
}

/** Places the time over the limit at the end of what is most to blame, where other rules are likely to claim it too. */
function excessIn(stretches: Stretch[], excessMs: number): Stretch[] {
  let left = excessMs
  return stretches.flatMap((stretch) => {
    const durationMs = Math.min(left, stretch.durationMs)
    left -= durationMs
    return durationMs > 0
      ? [{ ...stretch, startTime: stretch.startTime + stretch.durationMs - durationMs, durationMs }]
      : []
  })
}
