import { z } from 'zod'
import { applyChange, type ListedTarget } from '../rules/alerts/target-book.ts'
import type { ALERT_ENDPOINTS } from './contract/alerts.ts'
import type { Handlers } from './endpoint.ts'
import { parse, RequestError } from './errors.ts'
import type { Services } from './services.ts'
import type { AlertStatus } from './types.ts'

const tidy = (name: string): string => name.trim().normalize()
const targetName = z.object({ name: z.string().overwrite(tidy).min(1).max(100) })

const LACKING = {
  url: 'A new target needs one, and so does a target that changes its type.',
  secret: 'A webhook needs its secret whenever its url is given, so that an old secret never goes to a new place.',
}

export function alertHandlers({ outbox, alertTargets }: Services): Handlers<typeof ALERT_ENDPOINTS> {
  // A target's URL and secret stay on the server.
  const list = (): AlertStatus['targets'] =>
    alertTargets.all().map(({ name, type, source, project = null, minSeverity, events }) => ({
      name,
      type,
      source,
      project,
      minSeverity,
      events,
    }))
  const find = (name: string): ListedTarget | undefined =>
    alertTargets.all().find((target) => tidy(target.name) === tidy(name))

  function named(name: string): ListedTarget {
    const target = find(name)
    if (!target) throw new RequestError(404, 'no such alert target', 'GET /api/alerts lists them.')
    return target
  }

  return {
    'GET /api/alerts': async () => ({ targets: list(), deliveries: outbox.deliveries().slice(0, 50) }),
    async 'PUT /api/alerts/targets/{name}'({ params, body }) {
      const { name } = parse(targetName, params, 'Give it a short name, such as pager.')
      const earlier = find(name)
      refuseConfigured(earlier)
      const target = applyChange(name, body, earlier)
      if (typeof target === 'string') throw new RequestError(400, `the ${target} is missing`, LACKING[target])
      await alertTargets.save(target)
      return { targets: list() }
    },
    async 'DELETE /api/alerts/targets/{name}'({ params }) {
      const target = named(params.name)
      refuseConfigured(target)
      await alertTargets.remove(target.name)
      return { targets: list() }
    },
    'POST /api/alerts/test': ({ query }) => outbox.test(query.target ? [named(query.target)] : alertTargets.all()),
  }
}

function refuseConfigured(target: ListedTarget | undefined): void {
  if (target?.source !== 'file') return
  throw new RequestError(409, `${target.name} is set in the config file`, 'Change it there, or choose another name.')
}
