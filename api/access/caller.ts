import type { Context } from 'hono'

export const ROLES = ['ingest', 'viewer', 'admin'] as const
export type Role = (typeof ROLES)[number]

/** Who a request is from. */
export interface Caller {
  /** The name of their key. Null where no key names them: keys are off, or they can read the data folder anyway. */
  name: string | null
  role: Role
  /** All that they send goes to this project. */
  project: string | null
}

/** One who may send spans without a key. */
export const ANY_SENDER: Caller = { name: null, role: 'ingest', project: null }

declare module 'hono' {
  interface ContextVariableMap {
    caller: Caller | null
  }
}

/** Null on a route that is open to all, for someone who has no key. */
export function callerOf(c: Context): Caller | null {
  return c.get('caller') ?? null
}
