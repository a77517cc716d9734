import { type Caller, callerOf } from './access/caller.ts'
import { dropSession, keepSession, sessionIn } from './access/credentials.ts'
import type { KEY_ENDPOINTS } from './contract/keys.ts'
import type { Handlers } from './endpoint.ts'
import { RequestError } from './errors.ts'
import type { Services } from './services.ts'
import type { Answer } from './types.ts'

export function keyHandlers({ keyring, publicUrl, redaction, owner }: Services): Handlers<typeof KEY_ENDPOINTS> {
  const list = (): Answer<'GET /api/keys'> => ({ keysRequired: keyring.isRequired(), keys: keyring.list() })
  const describe = (caller: Caller | null): Answer<'GET /api/me'> => ({
    keysRequired: keyring.isRequired(),
    name: caller?.name ?? null,
    role: caller?.role ?? null,
  })
  return {
    'GET /api/me': async ({ http }) => describe(callerOf(http)),
    async 'POST /api/sign-in'({ body: { key }, http }) {
      const caller = keyring.identify(key)
      if (!keyring.isRequired()) return describe(caller)
      if (!caller?.name)
        throw new RequestError(401, 'the key is not known, or has been revoked', 'Copy all of it, or ask an admin.')
      if (caller.role === 'ingest')
        throw new RequestError(403, 'an ingest key can only send traces', "Sign in with a viewer's or an admin's key.")
      keepSession(http, await keyring.signIn(key), publicUrl())
      return describe(caller)
    },
    async 'POST /api/sign-out'({ http }) {
      await keyring.signOut(sessionIn(http) ?? '')
      dropSession(http)
      return {}
    },
    'GET /api/keys': async () => list(),
    'GET /api/collector-settings': async () => ({
      keysRequired: keyring.isRequired(),
      keys: keyring.hashes(),
      redact: await redaction(),
      publicUrl: publicUrl(),
      owner,
    }),
    'POST /api/keys': async ({ body }) => ({ key: await keyring.create({ ...body, project: body.project ?? null }) }),
    'DELETE /api/keys/{name}': ({ params }) => keyring.revoke(params.name.trim().normalize()).then(list),
    'DELETE /api/keys': () => keyring.reset().then(list),
  }
}
