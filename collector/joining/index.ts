import type { Joiner, Tie } from '../../store/ties.ts'
import type { IdentityKeys } from '../assembly/identity.ts'
import { type CallClues, placeCalls, tieOfCall } from './history.ts'
import { placeThreads, type ThreadClues, tieToThread } from './threads.ts'

/** A trace joins others where its sender says how, or where it is one model call that carries on another's messages. */
export function createJoiner(identity: IdentityKeys): Joiner {
  return {
    tieOf: (spans) => tieToThread(spans) ?? tieOfCall(spans, identity),
    place(ties) {
      const all = ties as Tie<ThreadClues | CallClues>[]
      return new Map([
        ...placeThreads(all.filter((tie): tie is Tie<ThreadClues> => tie.clues.by === 'thread')),
        ...placeCalls(all.filter((tie): tie is Tie<CallClues> => tie.clues.by === 'history')),
      ])
    },
  }
}
