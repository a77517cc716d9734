import { describe, expect, it } from 'vitest'
import { compare, summarise } from '../../evals/experiments/compare.ts'
import { criticalT } from '../../evals/experiments/interval.ts'
import { changeOf } from '../../evals/experiments/observation.ts'
import { seededRandom } from '../../examples/simulation/random.ts'

// The expected figures come from SciPy 1.17.1. Each interval is
//   scipy.stats.ttest_1samp(numpy.append(differences, [reach, -reach]), 0).confidence_interval()
// and statsmodels 0.15.0 gave the same with DescrStatsW(...).tconfint_mean(). Families were averaged by pandas' groupby.
// The reach is 1 for quality. For a time the differences are log(after / before), the reach is the largest of them or
// log(1.5), and the ratio is scipy.stats.gmean(after / before).

const OUTCOMES = { p: 'pass', f: 'fail', d: 'diverged', e: 'error', u: 'unknown' }
const repeatsOf = (letters: string) => [...letters].map((letter) => ({ outcome: OUTCOMES[letter] }))
const times = (count, row) => Array.from({ length: count }, () => row)
const near = (values) => values.map((value) => expect.closeTo(value, 6))
const UNMEASURED = { durationMs: null, costUsd: null, tokens: null }

/** A row is a case: the baseline's repeats, the variant's, and perhaps a family. */
const sides = (rows) =>
  [0, 1].map((side) =>
    rows.flatMap((row, at) =>
      repeatsOf(row[side]).map((trial) => ({ caseId: `${at}`, family: row[2] ?? `${at}`, ...UNMEASURED, ...trial })),
    ),
  )
const quality = (rows) => compare(...sides(rows)).quality
const changed = (fixed, broken, same) => [...times(fixed, 'fp'), ...times(broken, 'pf'), ...times(same, 'pp')]
const timed = (values) =>
  values.map((durationMs, at) => ({ caseId: `${at}`, family: `${at}`, outcome: 'pass', ...UNMEASURED, durationMs }))
const latency = (before, after) => compare(timed(before), timed(after)).durationMs

describe('against SciPy', () => {
  it.each([
    [1, 12.706204736174694],
    [2, 4.302652729749462],
    [3, 3.1824463052837078],
    [7, 2.364624251592784],
    [8, 2.306004135204166],
    [30, 2.0422724563012378],
    [101, 1.983731002955606],
    [5001, 1.960438456789474],
  ])('has stats.t.ppf(0.975, %i)', (degrees, expected) => {
    expect(criticalT(degrees)).toBeCloseTo(expected, 9)
  })

  // The last figure is McNemar's exact p, from stats.binomtest. A verdict is clear just where it is under 0.05.
  it.each([
    [6, 0, 0, [0.15884394, 1], 'better', 0.031],
    [9, 1, 20, [0.04522792, 0.45477208], 'better', 0.021],
    [2, 12, 26, [-0.41769653, -0.05849394], 'worse', 0.013],
    [10, 10, 30, [-0.18285139, 0.18285139], 'unclear', 1],
    [3, 1, 4, [-0.36428114, 0.76428114], 'too-few', 0.625],
    [0, 0, 12, [-0.22646817, 0.22646817], 'unclear', 1],
    [0, 0, 100, [-0.02763993, 0.02763993], 'unclear', 1],
  ])('has the interval for %i fixed, %i broken and %i unchanged', (fixed, broken, same, interval, verdict) => {
    expect(quality(changed(fixed, broken, same))).toMatchObject({
      change: expect.closeTo((fixed - broken) / (fixed + broken + same)),
      interval: near(interval),
      verdict,
    })
  })

  it('averages repeats within a case, and cases within a family', () => {
    const rows = 'pff ppp a,fff ppf a,ppp ppp a,fff ppp b,ppp pff c,ppf ppp d,fff fff d,ppp ppp e,fff ppp f,pff ppf g'
      .split(',')
      .map((row) => row.split(' '))
    expect(quality(rows)).toEqual({
      verdict: 'too-few',
      cases: 10,
      families: 7,
      baseline: expect.closeTo(0.44444444, 6),
      change: expect.closeTo(0.32539683, 6),
      interval: near([-0.30415746, 0.8103303]),
    })
    expect(summarise(sides(rows)[1]).passRate).toEqual(near([0.76984127, 0.76984127]))
  })

  it('has the geometric mean of the ratios, with the interval of their logarithms', () => {
    const before = [1200, 950, 3100, 800, 15_000, 2200, 1750, 640, 4100, 990]
    const after = [900, 1010, 1900, 450, 11_200, 1300, 1500, 500, 2500, 700]
    expect(latency(before, after)).toMatchObject({
      verdict: 'better',
      baseline: 3073,
      ratio: expect.closeTo(0.71520133, 6),
      interval: near([0.61341148, 0.93245659]),
    })
    expect(latency(after, before).verdict).toBe('worse')
    expect(latency(before, before)).toMatchObject({
      verdict: 'unclear',
      ratio: 1,
      interval: near([0.89596884, 1.11611024]),
    })
  })
})

describe('too few cases', () => {
  it('is the verdict on five, however they went, and however often they were repeated', () => {
    expect(quality(times(5, ['ffffffffff', 'pppppppppp']))).toMatchObject({
      verdict: 'too-few',
      change: 1,
      interval: null,
    })
    expect(latency(times(5, 9000), times(5, 10))).toMatchObject({ verdict: 'too-few', interval: null })
  })

  it('is the verdict on many variations of a few', () => {
    const rows = Array.from({ length: 90 }, (_, at) => ['f', 'p', `session ${at % 3}`])
    expect(quality(rows)).toMatchObject({ verdict: 'too-few', cases: 90, families: 3 })
  })

  it('is the verdict before any trial has ended', () => {
    expect(compare([], [])).toMatchObject({ quality: { verdict: 'too-few', change: null }, tokens: { ratio: null } })
    expect(summarise([])).toMatchObject({ passRate: null, costUsd: null })
  })
})

describe('undecided trials', () => {
  it.each(['d', 'e', 'u'])('win a variant nothing (%s)', (letter) => {
    const rows = (hard) => [...times(8, 'fp'), ...times(8, ['p', hard]), ...times(4, 'pp')]
    expect(quality(rows('p'))).toMatchObject({ verdict: 'better', interval: near([0.10599673, 0.621276]) })
    expect(quality(rows('f')).interval).toEqual(near([-0.41048564, 0.41048564]))
    expect(quality(rows(letter))).toMatchObject({ verdict: 'undecided', interval: near([-0.41048564, 0.621276]) })
    expect(summarise(sides(rows(letter))[1])).toMatchObject({ passRate: near([0.6, 1]), trials: { pass: 12, fail: 0 } })
  })

  it("of the baseline's are not taken for failures", () => {
    expect(quality(times(20, 'ep'))).toMatchObject({ verdict: 'undecided', change: 0 })
  })

  it('leave a verdict that they could not turn', () => {
    expect(quality([...times(15, 'fp'), ['p', 'e'], ['d', 'd']]).verdict).toBe('better')
  })

  it('give no figure where there are only such', () => {
    expect(quality(times(20, 'uu'))).toMatchObject({ verdict: 'undecided', cases: 0, change: null, interval: null })
  })
})

describe('time and cost', () => {
  it('are unknown, and not 0, where they were not measured', () => {
    const { costUsd } = compare(timed(times(10, 5)), timed(times(10, 5)))
    expect(costUsd).toMatchObject({ verdict: 'undecided', cases: 0, baseline: null, ratio: null, interval: null })
    expect(summarise(timed([100, null, 300]))).toMatchObject({ durationMs: 200, costUsd: null })
  })

  it('are not better for a variant that stopped short on the slow cases', () => {
    const before = [...times(12, 1000), ...times(6, 50_000)]
    expect(latency(before, [...times(12, 1000), ...times(6, null)])).toMatchObject({
      ratio: 1,
      cases: 12,
      baseline: 1000,
    })
    expect(latency(before, [...times(12, 500), ...times(6, null)]).verdict).toBe('undecided')
  })

  it('are not better when one case loses more than all others save', () => {
    const { verdict, interval } = latency([...times(60, 1000), 100_000], [...times(60, 700), 200_000])
    expect([verdict, interval[1] < 1]).toEqual(['unclear', true])
  })

  it('can be 0', () => {
    expect(latency(times(8, 4), times(8, 0))).toMatchObject({ verdict: 'better', ratio: expect.closeTo(0.001, 6) })
    expect(latency(times(20, 0), times(20, 0))).toMatchObject({ verdict: 'unclear', ratio: 1 })
  })
})

it.each([
  ['fff', 'ppp', 'fixed'],
  ['ppp', 'fff', 'broken'],
  ['ppp', 'ppf', 'flaky'],
  ['fpf', 'ppp', 'flaky'],
  ['pppppppppp', 'pfffffffff', 'broken'],
  ['pfffffffff', 'pppppppppf', 'fixed'],
  ['pppppppppp', 'ppppppffff', 'flaky'],
  ['ff', 'ff', 'failing'],
  ['pp', 'pp', 'passing'],
  ['pe', 'fd', 'broken'],
  ['fe', 'pp', 'fixed'],
  ['ff', 'pd', 'undecided'],
  ['p', 'e', 'undecided'],
  ['d', 'p', 'undecided'],
  ['d', 'f', 'undecided'],
])('a case that went %s and then %s is %s', (before, after, change) => {
  expect(changeOf(repeatsOf(before), repeatsOf(after))).toBe(change)
})

describe('in seeded simulations, the interval holds the truth', () => {
  const RUNS = 1000
  // 95%, less three standard errors of the simulation.
  const ENOUGH = 0.929

  function coverage(truth: number, draw: (next: () => number) => number[]) {
    const { next } = seededRandom(7)
    const intervals = Array.from({ length: RUNS }, () => draw(next))
    return intervals.filter(([low, high]) => low <= truth && truth <= high).length / RUNS
  }

  it.each([
    [6, 0.3, 0.3],
    [6, 0.6, 0],
    [10, 0, 0.15],
    [20, 0.1, 0.1],
    [20, 0.5, 0.05],
    [50, 0, 0.04],
  ])('for %i cases, with chances of %f to be fixed and %f to be broken', (size, fixed, broken) => {
    const draw = (next) => {
      const chances = Array.from({ length: size }, next)
      return quality(chances.map((chance) => (chance < fixed ? 'fp' : chance < fixed + broken ? 'pf' : 'pp'))).interval
    }
    expect(coverage(fixed - broken, draw)).toBeGreaterThan(ENOUGH)
  })

  it('for families whose cases go the same way, where taking them one by one does not', () => {
    const draw = (isKnown) => (next) => {
      const rows = Array.from({ length: 8 }, (_, family) =>
        times(4, [...(next() < 0.5 ? 'fp' : 'pf'), isKnown ? `family ${family}` : undefined]),
      )
      return quality(rows.flat()).interval
    }
    expect(coverage(0, draw(true))).toBeGreaterThan(ENOUGH)
    expect(coverage(0, draw(false))).toBeLessThan(0.8)
  })

  it('for a variant that diverges on most of the cases that it would have failed', () => {
    const draw = (next) =>
      quality(Array.from({ length: 20 }, () => (next() < 0.6 ? 'pp' : next() < 0.8 ? 'pd' : 'pf'))).interval
    expect(coverage(-0.4, draw)).toBeGreaterThan(ENOUGH)
  })

  it.each([
    [6, 1, 0],
    [6, 0.7, 0],
    [20, 2, 0],
    [20, 1, 0.1],
  ])(
    'for %i log-normal times with a ratio of %f, of which a share of %f takes five times as long',
    (size, ratio, slow) => {
      const draw = (next) => {
        const spread = (by) => Math.exp(by * Math.sqrt(-2 * Math.log(1 - next())) * Math.cos(2 * Math.PI * next()))
        const cases = Array.from({ length: size }, () => spread(1))
        const after = cases.map((time) => time * spread(0.3) * ratio * (next() < slow ? 5 : 1))
        return latency(
          cases.map((time) => time * spread(0.3)),
          after,
        ).interval
      }
      expect(coverage(ratio * 5 ** slow, draw)).toBeGreaterThan(ENOUGH)
    },
  )
})
