import { createHmac } from 'node:crypto'
import { deadlineIn } from '../../store/deadline.ts'
import { excerpt } from '../../store/format.ts'
import type { Alert, AlertTarget } from './targets.ts'

const TIMEOUT_MS = 10_000

/** Resolves to why it failed, or null. The reason never holds the target's URL, which is a secret for Slack. */
export async function sendAlert(target: AlertTarget, alert: Alert, stop: AbortSignal): Promise<string | null> {
  const body = JSON.stringify(target.type === 'slack' ? toSlack(alert) : alert)
  const headers = { 'content-type': 'application/json', ...(target.type === 'webhook' && sign(body, target.secret)) }
  const signal = AbortSignal.any([deadlineIn(TIMEOUT_MS), stop])
  try {
    const response = await fetch(target.url, { method: 'POST', headers, body, signal, redirect: 'manual' })
    await response.body?.cancel()
    return response.ok ? null : `it answered ${response.status}`
  } catch (error) {
    const { code } = ((error as Error).cause ?? {}) as { code?: string }
    return signal.aborted
      ? `it did not answer within ${TIMEOUT_MS / 1000} s`
      : `it could not be reached${code ? ` (${code})` : ''}`
  }
}

/** The time is signed too, so that a receiver can refuse an old request that someone plays again. */
function sign(body: string, secret: string): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000))
  const signature = createHmac('sha256', secret).update(`${timestamp}.${body}`).digest('hex')
  return { 'x-tracehound-timestamp': timestamp, 'x-tracehound-signature': `sha256=${signature}` }
}

const HEADINGS: Record<Alert['event'], string> = {
  new: 'New issue',
  regressed: 'Regressed',
  spike: 'Spike',
  loop: 'Loop running now',
  more: 'Many alerts',
  test: 'Test',
}

/** Text from traces goes only where Slack reads no markup, so it can mention nobody and link nowhere. */
function toSlack({ event, project, severity, title, message, url }: Alert): object {
  const escaped = (text: string): string =>
    text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
  const plain = (text: string): object => ({ type: 'plain_text', text: escaped(excerpt(text, 550)), emoji: false })
  const heading = `${HEADINGS[event]}: ${title}`
  return {
    text: escaped(heading),
    mrkdwn: false,
    parse: 'none',
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      { type: 'section', text: plain(heading) },
      { type: 'section', text: plain(message) },
      {
        type: 'context',
        elements: [
          plain([project, severity].filter(Boolean).join(' · ')),
          { type: 'mrkdwn', text: `<${escaped(url)}|Open in Tracehound>` },
        ],
      },
    ],
  }
}
