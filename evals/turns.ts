import { Refusal } from '../agent/refusal.ts'
import { excerpt } from '../store/format.ts'
import { ARRIVAL_MS, type Reads, type TurnDetail } from '../store/reads.ts'
import type { Exchange, Happening } from '../store/recording.ts'
import type { Workbench } from './workbench.ts'

const idOf = (given: string): string => given.trim().toLowerCase()

/** Rejects with a `Refusal` if there is none. */
export async function storedTurn(reads: Reads, given: string): Promise<TurnDetail> {
  const detail = await reads.turn(idOf(given))
  if (detail) return detail
  throw new Refusal(
    'absent',
    `there is no turn ${excerpt(given)}`,
    "Give the whole id of a turn, as in its page's address.",
  )
}

/** As `storedTurn`, once the spans that have arrived for it are scanned. */
export async function scannedTurn(reads: Reads, given: string): Promise<TurnDetail> {
  await reads.untilScanned([idOf(given)], AbortSignal.timeout(ARRIVAL_MS))
  return storedTurn(reads, given)
}

/** None for a turn that is no longer stored. */
export async function exchangesOf(reads: Reads, record: Workbench['record'], turnId: string): Promise<Exchange[]> {
  const [spans] = await reads.spansOfTurns([turnId])
  return spans ? record(spans).exchanges : []
}

/** The input, and all that followed it. */
export function happeningsOf({ input, steps }: Exchange): Happening[] {
  return input ? [{ role: 'user', text: input }, ...steps] : steps
}
