import { useMutation } from '@tanstack/react-query'
import { LogOut } from 'lucide-react'
import type { ReactNode } from 'react'
import { callApi } from '../data/request.ts'
import { useCommand } from '../keys/commands.ts'
import { startAfresh } from './afresh.ts'
import { useMe } from './me.tsx'

export function SignOut(): ReactNode {
  const { name, role } = useMe()
  const signOut = useMutation({ mutationFn: () => callApi('POST /api/sign-out', {}), onSuccess: startAfresh })
  useCommand({ label: 'Sign out', general: true, enabled: name !== null, run: () => signOut.mutate() })
  if (name === null) return null
  return (
    <button type="button" className="side-item" title={`${name}, ${role}`} onClick={() => signOut.mutate()}>
      <LogOut size={16} />
      <span className="side-label truncate">
        {signOut.error ? 'Still signed in as' : 'Sign out'} <bdi className="muted">{name}</bdi>
      </span>
    </button>
  )
}
