import { serveStatic } from '@hono/node-server/serve-static'
import { Hono } from 'hono'
import { secureHeaders } from 'hono/secure-headers'

/** Serves the built web app. Its router makes sense of any path that is not a file. */
export function pageRoutes(root: string): Hono {
  const self = ["'self'"]
  return new Hono()
    .use(
      secureHeaders({
        // Pages show text from traces, which nobody vouches for.
        contentSecurityPolicy: { defaultSrc: self, baseUri: ["'none'"], frameAncestors: ["'none'"], formAction: self },
        strictTransportSecurity: false,
      }),
    )
    .get('*', serveStatic({ root }))
    .get('/assets/*', (c) => c.notFound())
    .get('*', (c, next) => {
      c.header('cache-control', 'no-cache')
      return serveStatic({ root, path: 'index.html' })(c, next)
    })
}
