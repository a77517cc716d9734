import { isIP } from 'node:net'
import type { HonoRequest } from 'hono'
import { RequestError } from '../errors.ts'

/** Names that nobody on the internet can own. The last two are how a container reaches its machine. */
const LOCAL_NAME = /^((.+\.)?localhost|host\.(docker|containers)\.internal)\.?$/

/** A page can point its own name at this machine, and is then of the same origin. Only the Host gives it away. */
export function checkHost(request: HonoRequest, publicUrl: string): void {
  const { hostname } = new URL(request.url)
  if (isIP(hostname.replace(/^\[|\]$/g, '')) || LOCAL_NAME.test(hostname)) return
  if (hostname === URL.parse(publicUrl)?.hostname) return
  throw new RequestError(
    403,
    `this server does not answer to the name ${hostname}`,
    'Use localhost or 127.0.0.1. Behind a proxy, set publicUrl in the config file to the address that people use.',
  )
}

/** A page elsewhere may link here, and no more. Another port of this machine is elsewhere too. */
export function checkOrigin(request: HonoRequest, publicUrl: string): void {
  const origin = request.header('origin')
  const isOurs = (from: URL | null): boolean =>
    from !== null && (from.host === new URL(request.url).host || from.origin === URL.parse(publicUrl)?.origin)
  const isFollowedLink = request.method === 'GET' && request.header('sec-fetch-dest') === 'document'
  const isFromElsewhere = /^(cross|same)-site$/.test(request.header('sec-fetch-site') ?? '') && !isFollowedLink
  if (!isFromElsewhere && (origin === undefined || isOurs(URL.parse(origin)))) return
  throw new RequestError(
    403,
    'a page of another origin may not use this server',
    'Call it from a program, or use its web app. Behind a proxy, set publicUrl in the config file to the address that people use.',
  )
}
