import { createHash, randomBytes } from 'node:crypto'
import pLimit from 'p-limit'
import { Refusal } from '../../agent/refusal.ts'
import type { Workspace } from '../../store/workspace.ts'
import { ANY_SENDER, type Caller } from './caller.ts'

export interface Key extends Caller {
  name: string
  createdAt: number
}

/** Who can reach the server. `briefly` is for one that lasts for a command, and to which nobody could have a key. */
export type Exposure = 'loopback' | 'network' | 'network-briefly'

export interface Keyring {
  /** An admin's key for this process alone: for its tracer, its demo, and commands that can read its data folder. */
  ownKey: string
  exposure: Exposure
  isRequired(): boolean
  /** Who has this key, or else this session. Null for someone who may do nothing. */
  identify(key: string | undefined, session?: string): Caller | null
  list(): Key[]
  /** For collectors, which check keys themselves. */
  hashes(): (Caller & { hash: string })[]
  /** Gives the secret, which is kept nowhere. */
  create(key: Omit<Key, 'createdAt'>): Promise<string>
  /** Ends its sessions too. Keys stay required. */
  revoke(name: string): Promise<void>
  /** Revokes all, after which none is required on loopback. */
  reset(): Promise<void>
  /** Gives the new session's secret. */
  signIn(key: string): Promise<string>
  signOut(session: string): Promise<void>
}

interface Session {
  keyHash: string
  endsAt: number
}

export const SESSION_SECONDS: number = 30 * 86_400
const MAX_SESSIONS_A_KEY = 50
const OWNER: Caller = { name: null, role: 'admin', project: null }

const newSecret = (): string => `th_${randomBytes(24).toString('hex')}`
/** A secret has 192 random bits, so a slow hash would add nothing, and the time of a look-up tells nothing. */
export const hashOf = (secret: string): string => createHash('sha256').update(secret).digest('hex')

export async function openKeyring(workspace: Workspace): Promise<Keyring> {
  const keys = await workspace.collection<Key>('keys')
  const sessions = await workspace.collection<Session>('sign-ins')
  // Apart from the keys, so that revoking the last one does not open a server behind a proxy to all.
  const switches = await workspace.collection<true>('access')
  const ownKey = newSecret()
  const ownHash = hashOf(ownKey)
  const oneAtATime = pLimit(1)
  const hashNamed = (name: string): string | undefined => [...keys.items].find(([, key]) => key.name === name)?.[0]

  function holderOf(secret: string): Caller | undefined {
    const hash = hashOf(secret)
    return hash === ownHash ? OWNER : keys.items.get(hash)
  }

  function signedIn(secret: string): Caller | undefined {
    const session = sessions.items.get(hashOf(secret))
    return session && session.endsAt > Date.now() ? keys.items.get(session.keyHash) : undefined
  }

  async function remove(keyHash: string): Promise<void> {
    await keys.remove(keyHash)
    for (const [hash, session] of [...sessions.items]) if (session.keyHash === keyHash) await sessions.remove(hash)
  }

  const keyring: Keyring = {
    ownKey,
    exposure: 'loopback',
    isRequired: () => keyring.exposure !== 'loopback' || switches.items.has('required'),
    identify(key, session) {
      if (!keyring.isRequired()) return OWNER
      const known = (key && holderOf(key)) || (session && signedIn(session))
      return known || (keyring.exposure === 'network-briefly' ? ANY_SENDER : null)
    },
    list: () => [...keys.items.values()].sort((a, b) => a.name.localeCompare(b.name)),
    hashes: () => [...keys.items].map(([hash, { name, role, project }]) => ({ hash, name, role, project })),
    create: (key) =>
      oneAtATime(async () => {
        if (hashNamed(key.name))
          throw new Refusal('conflict', `there is a key named ${key.name}`, 'Revoke it first, or choose another name.')
        const secret = newSecret()
        await switches.put('required', true)
        await keys.put(hashOf(secret), { ...key, createdAt: Date.now() })
        return secret
      }),
    revoke: (name) =>
      oneAtATime(async () => {
        const hash = hashNamed(name)
        if (!hash) throw new Refusal('absent', `there is no key named ${name}`, '"tracehound keys" lists them.')
        await remove(hash)
      }),
    reset: () =>
      oneAtATime(async () => {
        for (const hash of [...keys.items.keys()]) await remove(hash)
        await switches.remove('required')
      }),
    signIn: (key) =>
      oneAtATime(async () => {
        const [keyHash, secret] = [hashOf(key), newSecret()]
        const latestFirst = [...sessions.items]
          .filter(([, session]) => session.keyHash === keyHash)
          .sort(([, a], [, b]) => b.endsAt - a.endsAt)
        for (const [hash] of latestFirst.slice(MAX_SESSIONS_A_KEY - 1)) await sessions.remove(hash)
        await sessions.put(hashOf(secret), { keyHash, endsAt: Date.now() + SESSION_SECONDS * 1000 })
        return secret
      }),
    async signOut(session) {
      if (sessions.items.has(hashOf(session))) await sessions.remove(hashOf(session))
    },
  }
  return keyring
}
