import { RequestError } from './errors.ts'

export const USER_HEADER = 'x-tracehound-user'

/** Whose chats and memory a request is about. There is no sign-in, so this keeps people apart and keeps nobody out. */
export function userOf(request: Request): string {
  const given = request.headers.get(USER_HEADER) ?? ''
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
