import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { serveStatic } from '@hono/node-server/serve-static'
import { type Context, Hono } from 'hono'
import { compress } from 'hono/compress'
import { NONCE, secureHeaders } from 'hono/secure-headers'

const SELF = "'self'"
const NONE = "'none'"

/** Serves the built web app. Its router makes sense of any path that is not a file. */
export function pageRoutes(root: string): Hono {
  const files = serveStatic({ root })

  async function page(c: Context): Promise<Response> {
    const html = await readFile(join(root, 'index.html'), 'utf8').catch(() => undefined)
    if (html === undefined) return c.notFound()
    // The SQL editor makes a style element of its own, which the policy allows only with this response's nonce.
    const nonce = `<meta property="csp-nonce" nonce="${c.get('secureHeadersNonce')}">`
    return c.html(html.replace('</head>', `${nonce}</head>`), 200, { 'cache-control': 'no-cache' })
  }

  return new Hono()
    .use(
      secureHeaders({
        // Pages show text from traces, which nobody vouches for.
        contentSecurityPolicy: {
          defaultSrc: [SELF],
          styleSrc: [SELF, NONCE],
          objectSrc: [NONE],
          baseUri: [NONE],
          frameAncestors: [NONE],
          formAction: [SELF],
        },
        strictTransportSecurity: false,
      }),
      compress(),
    )
    .get(
      '/assets/*',
      // An asset's name holds a hash of its content.
      serveStatic({ root, onFound: (_, c) => c.header('cache-control', 'public, max-age=31536000, immutable') }),
      (c) => c.notFound(),
    )
    .get('/', page)
    .get('*', files, page)
}
