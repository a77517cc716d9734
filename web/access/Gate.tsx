import type { ReactNode } from 'react'
import { useApi } from '../data/hooks.ts'
import { MeContext, UNKNOWN } from './me.tsx'
import { SignIn } from './SignIn.tsx'

/** The sign-in page takes the place of any other, so a link still leads where it did. */
export function Gate({ children }: { children: ReactNode }): ReactNode {
  const { data: me = UNKNOWN, isFetched } = useApi('GET /api/me', {}, { retry: false, staleTime: 60_000 })
  if (!isFetched) return null
  return me.role === 'admin' || me.role === 'viewer' ? <MeContext value={me}>{children}</MeContext> : <SignIn />
}
