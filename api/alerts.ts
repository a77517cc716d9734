import type { ALERT_ENDPOINTS } from './contract/alerts.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'

export function alertHandlers({ outbox, alertTargets }: Services): Handlers<typeof ALERT_ENDPOINTS> {
  return {
    async 'GET /api/alerts'() {
      // A target's URL and secret stay on the server.
      const targets = alertTargets().map(({ name, type, project = null, minSeverity, events }) => ({
        name,
        type,
        project,
        minSeverity,
        events,
      }))
      return { targets, deliveries: outbox.deliveries().slice(0, 50) }
    },
    'POST /api/alerts/test': () => outbox.test(),
  }
}
