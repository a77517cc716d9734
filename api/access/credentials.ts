import type { Context } from 'hono'
import { deleteCookie, getCookie, setCookie } from 'hono/cookie'
import { SESSION_SECONDS } from './keyring.ts'

const COOKIE = 'tracehound_session'

/** The key in an Authorization header. Langfuse's SDKs send theirs as the password of Basic. */
export function keyIn(authorization = ''): string | undefined {
  const [, scheme, value = ''] = /^(bearer|basic) +(\S+)$/i.exec(authorization.trim()) ?? []
  if (scheme?.toLowerCase() !== 'basic') return value || undefined
  return Buffer.from(value, 'base64').toString().split(':').findLast(Boolean)
}

export function sessionIn(c: Context): string | undefined {
  return getCookie(c, COOKIE)
}

export function keepSession(c: Context, session: string, publicUrl: string): void {
  // The page's own address tells of TLS that ends at a proxy. Over plain HTTP a browser would drop a Secure cookie.
  const address = c.req.header('origin') ?? publicUrl
  const secure = address.startsWith('https:') || c.req.header('x-forwarded-proto') === 'https'
  setCookie(c, COOKIE, session, { httpOnly: true, sameSite: 'Strict', secure, maxAge: SESSION_SECONDS, path: '/' })
}

export function dropSession(c: Context): void {
  deleteCookie(c, COOKIE, { path: '/' })
}
