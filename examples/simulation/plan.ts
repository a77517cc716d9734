import { DAY_MS } from '../shop-agent/orders.ts'
import { NEW_RELEASE, OLD_RELEASE, type Release } from '../shop-agent/releases.ts'
import { arrivals } from './arrivals.ts'
import * as faults from './faults.ts'
import * as healthy from './healthy.ts'
import { IN_OTHER_LANGUAGES } from './languages.ts'
import type { Random } from './random.ts'
import type { Scenario, Visitor } from './scenario.ts'
import { visitorOf } from './visitors.ts'

export interface PlannedTurn {
  name: string
  healthy: boolean
  scenario: Scenario
}

export interface PlannedSession {
  start: number
  release: Release
  visitor: Visitor
  turns: PlannedTurn[]
}

const SESSIONS = 320
/** The share of the week's sessions that come before the new release. */
const RELEASED_AT = 0.5
/** The last session needs time to end before now. */
const LAST_SESSION_MS = 10 * 60_000

const EVERYDAY: [scenario: Scenario, weight: number][] = [
  [healthy.whereIsMyOrder, 7],
  [healthy.policy, 5],
  [healthy.productQuestion, 5],
  [healthy.parallelCalls, 3],
  [healthy.refund, 2],
  [healthy.shortPoll, 2],
  [healthy.notSold, 1],
  [healthy.paging, 1],
  [healthy.retryThatWorks, 1],
  [healthy.admittedFailure, 1],
]

/** These touch no order, so any fault can follow them. */
const BROWSING = [healthy.productQuestion, healthy.parallelCalls]

/** How many sessions end in each fault, and in which stretch of the week. The narrowest are placed first. */
const FAULTS: [scenario: Scenario, count: number, from: number, to: number][] = [
  [faults.rateLimitStorm, 4, 0.34, 0.355],
  [faults.longLoop, 1, 0.94, 0.97],
  [faults.longWait, 1, 0.85, 0.9],
  [faults.searchLoop, 14, RELEASED_AT, 0.99],
  [faults.falseRefund, 6, 0.05, 0.99],
  [faults.slowTool, 5, 0.2, 0.99],
  [faults.cutOffAnswer, 3, 0, 0.99],
  [faults.announcesAndStops, 4, 0, 0.99],
  [faults.oversizedResult, 3, 0, 0.99],
  [faults.unknownTool, 3, 0, 0.99],
]

/** Who comes when in the week that ends at `now`, and what happens to them. */
export function planWeek(now: number, random: Random): PlannedSession[] {
  const weekStart = now - 7 * DAY_MS
  const special = new Map<number, PlannedTurn[]>()
  const place = (turns: PlannedTurn[], from: number, to: number): void => {
    let index = random.between(Math.ceil(from * SESSIONS), Math.floor(to * SESSIONS))
    while (special.has(index)) index++
    special.set(index, turns)
  }
  for (const [scenario, count, from, to] of FAULTS) {
    for (let placed = 0; placed < count; placed++) {
      const before = everydayTurns(random.between(0, 1), BROWSING, random)
      place([...before, { name: scenario.name, healthy: false, scenario }], from, to)
    }
  }
  for (const scenario of [...IN_OTHER_LANGUAGES, ...IN_OTHER_LANGUAGES]) {
    place([{ name: 'otherLanguage', healthy: true, scenario }], 0, 0.99)
  }

  return arrivals(SESSIONS, weekStart, now - LAST_SESSION_MS, random).map((start, index) => ({
    start,
    release: index < RELEASED_AT * SESSIONS ? OLD_RELEASE : NEW_RELEASE,
    visitor: visitorOf(random.between(4100, 4699), weekStart),
    turns: special.get(index) ?? everydaySession(random),
  }))
}

function everydaySession(random: Random): PlannedTurn[] {
  const weighted = EVERYDAY.flatMap(([scenario, weight]) => Array<Scenario>(weight).fill(scenario))
  const turns = everydayTurns(random.pick([1, 1, 1, 2, 2, 3]), weighted, random)
  return random.next() < 0.3 ? [...turns, { name: 'thanks', healthy: true, scenario: healthy.thanks }] : turns
}

/** Nobody asks the same thing twice in a session. */
function everydayTurns(count: number, among: Scenario[], random: Random): PlannedTurn[] {
  const chosen = new Set<Scenario>()
  while (chosen.size < count) chosen.add(random.pick(among))
  return [...chosen].map((scenario) => ({ name: scenario.name, healthy: true, scenario }))
}
