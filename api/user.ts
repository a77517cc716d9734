import type { Context } from 'hono'
import { callerOf } from './access/caller.ts'
import { RequestError } from './errors.ts'

export const USER_HEADER = 'x-tracehound-user'

/** Whose chats and memory a request is about. Where no key names them, the header keeps people apart. */
export function userOf(c: Context): string {
  const named = callerOf(c)?.name
  if (named) return named
  const given = c.req.header(USER_HEADER) ?? ''
  try {
    const user = decodeURIComponent(given).trim().normalize('NFC')
    if (user.length <= 200) return user || 'local'
  } catch {
    // It is refused below.
  }
  throw new RequestError(
    400,
    `the header ${USER_HEADER} is not valid`,
    'Give a name of up to 200 characters, percent-encoded.',
  )
}
