import type { Caller } from './caller.ts'
import type { Need } from './permissions.ts'

export interface Denial {
  status: 401 | 403
  /** gRPC's, which OTLP over HTTP uses too. */
  code: number
  error: string
  hint: string
}

const UNAUTHENTICATED = 16
const PERMISSION_DENIED = 7
const HOW_TO_SEND =
  'Send the header "Authorization: Bearer KEY", or give a command --key. An admin makes one with "tracehound keys create".'
const ROLE_MAY = {
  ingest: 'An ingest key can only send traces.',
  viewer: 'A viewer can read, chat and label. Ask an admin.',
}

/** Why a caller may not do what takes this, or nothing if they may. */
export function denialOf(caller: Caller | null, need: Need, gaveKey: boolean): Denial | undefined {
  if (need === 'nothing' || caller?.role === need || caller?.role === 'admin') return undefined
  if (!caller) {
    const error = gaveKey ? 'the key is not known, or has been revoked' : 'this server needs a key'
    return { status: 401, code: UNAUTHENTICATED, error, hint: HOW_TO_SEND }
  }
  const error = `this needs ${need === 'viewer' ? 'a' : 'an'} ${need} key`
  return { status: 403, code: PERMISSION_DENIED, error, hint: ROLE_MAY[caller.role] }
}
