import { excerpt } from '../../store/format.ts'
import { groupBy } from '../../store/group.ts'
import { HELPFUL } from '../../store/labels.ts'
import type { TurnDetail } from '../../store/reads.ts'
import type { Exchange } from '../../store/recording.ts'
import type { Check } from '../checks/check.ts'

type Finding = TurnDetail['findings'][number]

const MOST = 20

/** For each exchange, the checks that it failed as it was recorded: none if nothing flagged it. */
export function complaintsAbout({ findings, labels }: TurnDetail, exchanges: Exchange[], issueId?: string): Check[][] {
  const last = exchanges.length - 1
  const places = new Map(exchanges.flatMap(({ spanIds }, index) => spanIds.map((id) => [id, index])))
  // It is in the exchange in which it became whole. What is said of the whole turn goes to its end.
  const placeOf = ({ spanIds }: Finding): number => {
    const latest = spanIds.reduce((most, id) => Math.max(most, places.get(id) ?? -1), -1)
    return latest < 0 ? last : latest
  }
  const counted = findings.filter(
    (finding) => finding.mark !== 'wrong' && (issueId ? finding.issueId === issueId : !finding.muted),
  )
  const byExchange = groupBy(counted, placeOf)
  const notes = labels.flatMap(({ name, good, note }) => (name === HELPFUL && !good && note?.trim()) || [])

  return exchanges.map((_, index) => {
    const checks = [
      ...(byExchange.get(index) ?? []).map(checkFor),
      ...(index === last && !issueId ? notes.map(checkForNote) : []),
    ]
    return [...new Map(checks.map((check) => [JSON.stringify(check), check])).values()].slice(0, MOST)
  })
}

/** No rule stands behind a model's finding, so a judge looks for it. */
function checkFor({ model, rule, title, message }: Finding): Check {
  if (!model) return { type: 'rule', rule }
  return {
    type: 'judge',
    rubric: `Fail if the turn shows this fault, and pass otherwise: ${quoted(title)}\nAn earlier try at it showed the fault like this: ${quoted(message)}`,
  }
}

function checkForNote(note: string): Check {
  return {
    type: 'judge',
    rubric: `Fail if this complaint about an earlier answer holds for this answer too, and pass otherwise: ${quoted(note)}`,
  }
}

function quoted(text: string): string {
  return JSON.stringify(excerpt(text, 2000))
}
