import axe from 'axe-core'
import type { Browser, BrowserContextOptions, Page } from 'playwright-core'
import { afterAll, afterEach, beforeAll, expect } from 'vitest'
import { startTestServer, type TestServer } from '../support/server.ts'
import { launchChromium } from './chromium.ts'

/** Fails on axe's serious and critical violations. Each page that is open at the end of a test gets this check. */
export async function expectAccessible(page: Page): Promise<void> {
  // Colours are measured, so a fade must have ended.
  await page.evaluate(
    'Promise.allSettled(document.getAnimations().filter((one) => one instanceof CSSTransition).map((one) => one.finished))',
  )
  // The content security policy would refuse a script tag.
  await page.evaluate(axe.source)
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'], preload: false })")
  const serious = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.slice(0, 3).map((node) => `${id} at ${node.target}: ${node.failureSummary}`))
  if (serious.length > 0) throw new Error(`axe on ${page.url()}:\n${serious.join('\n')}`)
}

export interface App {
  server: TestServer
  /** A new page, which is closed after the test. */
  open(path: string, options?: BrowserContextOptions): Promise<Page>
  /** Console errors, uncaught errors, dialogs and requests to other hosts. Any left after a test fail it. */
  problems: string[]
}

/** Gives the tests of a file one server, with the built web app, and one browser. */
export function setUpApp(
  configure: () => object | Promise<object> = () => ({}),
  environment: () => object | Promise<object> = () => ({}),
): App {
  let browser: Browser
  const app: App = {
    server: undefined,
    problems: [],
    async open(path, options = {}) {
      const context = await browser.newContext({ baseURL: app.server.url, ...options })
      context.setDefaultTimeout(15_000)
      await context.route(
        (url) => url.origin !== app.server.url,
        (route) => {
          app.problems.push(`request to ${route.request().url()}`)
          return route.abort()
        },
      )
      const page = await context.newPage()
      page.on('console', (message) => message.type() === 'error' && app.problems.push(message.text()))
      page.on('pageerror', (error) => app.problems.push(String(error)))
      page.on('dialog', (dialog) => {
        app.problems.push(`dialog: ${dialog.message()}`)
        return dialog.dismiss()
      })
      await page.goto(path)
      return page
    },
  }

  beforeAll(async () => {
    browser = await launchChromium()
    app.server = await startTestServer({ config: await configure(), env: await environment() })
  })
  afterEach(async () => {
    for (const page of browser.contexts().flatMap((context) => context.pages())) {
      await expectAccessible(page).catch((error) => app.problems.push(error.message))
    }
    await Promise.all(browser.contexts().map((context) => context.close()))
    expect(app.problems.splice(0)).toEqual([])
  })
  afterAll(async () => {
    await browser?.close()
    await app.server?.close()
  })
  return app
}

/** `expect`, tried again until the page has caught up. */
export function eventually<Value>(read: () => Value | Promise<Value>) {
  return expect.poll(read, { timeout: 15_000 })
}
