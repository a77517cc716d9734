import type { TurnFeatures } from '../../../store/features.ts'
import { excerpt, formatCount } from '../../../store/format.ts'
import { eachGroup, type Suggestion } from './suggestion.ts'

/** How many turns must have been at a tool before anything is rare as its next step. */
const MIN_HISTORY = 30
const RARE_SHARE = 0.02

/** Null stands for the turn's start, and for its end. */
type Transition = { from: string | null; to: string | null }

export function rareTools(turns: TurnFeatures[]): Suggestion[] {
  return eachGroup(turns, 'agent', (ofAgent) => {
    const paths = ofAgent.map((turn) => ({ turn, transitions: transitionsOf(turn) }))
    const taking = countTurns(paths.map(({ transitions }) => [...transitions.keys()]))
    const reaching = countTurns(paths.map(({ transitions }) => [...transitions.values()].map(({ from }) => from)))

    return paths.flatMap(({ turn, transitions }) =>
      [...transitions].flatMap(([key, transition]): Suggestion[] => {
        const [took, could] = [taking.get(key) ?? 1, reaching.get(transition.from) ?? 1]
        if (could < MIN_HISTORY || took > Math.max(1, could * RARE_SHARE)) return []
        return [{ turn, picked: 'rare-tools', why: describe(transition, took, could), strength: could / took }]
      }),
    )
  })
}

/** Each once. A tool that is called several times in a row counts as one step. */
function transitionsOf({ calls, toolCalls }: TurnFeatures): Map<string, Transition> {
  const tools = calls.map(({ tool }) => tool).filter((tool, index, all) => tool !== all[index - 1])
  const targets = calls.length < toolCalls ? tools : [...tools, null]
  return new Map(
    targets.map((to, index) => {
      const from = tools[index - 1] ?? null
      return [JSON.stringify([from, to]), { from, to }]
    }),
  )
}

function countTurns<Key>(keysOfTurns: Key[][]): Map<Key, number> {
  const counts = new Map<Key, number>()
  for (const keys of keysOfTurns) for (const key of new Set(keys)) counts.set(key, (counts.get(key) ?? 0) + 1)
  return counts
}

function describe({ from, to }: Transition, took: number, could: number): string {
  const share = `${formatCount(took)} of the agent's ${formatCount(could, 'turn')}`
  if (from === null) return `It ${to === null ? 'called no tool' : `began with ${excerpt(to)}`}, as did ${share}`
  const did = to === null ? 'stopped' : `called ${excerpt(to)}`
  return `It ${did} after ${excerpt(from)}, as did ${share} with that tool`
}
