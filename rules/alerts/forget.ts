import type { Holding, Trail } from '../../store/erasure.ts'
import { documentsOf } from '../../store/holdings.ts'
import type { Workspace } from '../../store/workspace.ts'
import type { Delivery } from './outbox.ts'

/** Both those that wait and the record of those that were sent. */
export function alertsOf(workspace: Workspace, trail: Trail): Promise<Holding> {
  return documentsOf<Delivery>(workspace, trail, {
    collection: 'alerts',
    what: 'alerts',
    belongs: ({ alert }) => alert.project === trail.project,
  })
}
