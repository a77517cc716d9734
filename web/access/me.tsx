import { createContext, type ReactNode, use } from 'react'
import type { Answer } from '../../api/types.ts'

export type Me = Answer<'GET /api/me'>

/** While the server has not said, all is offered. It is the server that refuses. */
export const UNKNOWN: Me = { keysRequired: false, name: null, role: 'admin' }
export const MeContext = createContext(UNKNOWN)

export function useMe(): Me {
  return use(MeContext)
}

export function useIsAdmin(): boolean {
  return useMe().role === 'admin'
}

export function ForAdmins({ children }: { children: ReactNode }): ReactNode {
  return useIsAdmin() && children
}
