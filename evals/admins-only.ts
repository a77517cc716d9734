import { z } from 'zod'
import { OWN_PROJECT } from '../agent/own-project.ts'
import type { Case } from './case.ts'
import type { Target } from './replay/target.ts'

export const adminsOnlyShape = {
  adminsOnly: z.literal(true).optional().describe("It has held Tracehound's own traces, so viewers are not shown it"),
}

/** Our own traces hold people's chats, and a replayed assistant can read all of those. */
export function privacyOf(cases: Case[], targets: Pick<Target, 'type'>[] = []): { adminsOnly?: true } {
  const isPrivate =
    cases.some(({ source }) => source?.project === OWN_PROJECT) || targets.some(({ type }) => type === 'assistant')
  return isPrivate ? { adminsOnly: true } : {}
}
