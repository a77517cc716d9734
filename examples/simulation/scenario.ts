import type { Arguments } from '../shop-agent/model.ts'
import type { Account, Order } from '../shop-agent/orders.ts'
import type { Random } from './random.ts'

/** One reply of the model. `ms` fixes how long it takes. */
export interface Move {
  text?: string
  calls?: { name: string; arguments: Arguments }[]
  ms?: number
}

/** What the model does in a turn. It yields replies, and is handed the results of the calls in each. */
export type Script<Result = void> = Generator<Move, Result, unknown[]>

/** What is wrong with the service behind a tool during one turn. */
export interface Trouble {
  ms?: number
  /** The first `times` calls fail. */
  fails?: { times: number; error: string }
}

export interface Turn {
  question: string
  script(): Script
  /** By tool. */
  trouble?: Record<string, Trouble>
  /** How many requests the provider refuses before it answers. */
  rateLimits?: number
}

/** A customer, and the orders that they might ask about. */
export interface Visitor {
  account: Account
  packed: Order
  shipped: Order
  delivered: Order
  damaged: Order
}

export type Scenario = (visitor: Visitor, random: Random) => Turn

export function* call<Result = unknown>(name: string, args: Arguments, move: Move = {}): Script<Result> {
  const [result] = yield { ...move, calls: [{ name, arguments: args }] }
  return result as Result
}
