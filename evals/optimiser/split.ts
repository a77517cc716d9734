import { groupBy } from '../../store/group.ts'
import { stableId } from '../../store/ids.ts'
import { type Case, familyOf } from '../case.ts'

export interface Split {
  /** Those whose failures the model may see. */
  working: Case[]
  heldOut: Case[]
}

/**
 * Deals the families out in turn, in an order that no one chose, and those that were added for a fault first, so that
 * both parts get their share. A family with a case in `seen` is never held out, nor is a copy of a working case.
 */
export function splitCases(cases: Case[], seen: ReadonlySet<string>): Split {
  const families = [...groupBy(cases, familyOf)].map(([family, members]) => ({
    members,
    rank: members.some(({ id }) => seen.has(id)) ? 0 : members.some(isForFault) ? 1 : 2,
    lot: stableId(family),
  }))
  const parts: [Case[][], Case[][]] = [[], []]
  for (const { members, rank } of families.sort((a, b) => a.rank - b.rank || a.lot.localeCompare(b.lot)))
    parts[rank === 0 || parts[0].length <= parts[1].length ? 0 : 1].push(members)
  const working = parts[0].flat()
  const taken = new Set(working.map(conversationOf))
  return { working, heldOut: parts[1].flat().filter((one) => !taken.has(conversationOf(one))) }
}

/** A turn that went well is added with the bare expectation that no rule fires. */
function isForFault({ expect }: Case): boolean {
  return expect.some((check) => check.type !== 'rule' || check.rule !== undefined)
}

function conversationOf({ history, input }: Case): string {
  return stableId(JSON.stringify(history), input.toLowerCase().replace(/\s+/g, ' ').trim())
}
