import { z } from 'zod'
import { turnsMatching } from '../../../rules/custom/backtest.ts'
import { SqlError } from '../../../store/sql.ts'
import { defineDeliverable } from '../../harness/deliverable.ts'
import { latestTurns } from '../../tools/project.ts'
import type { Assign, Assignment } from './assignment.ts'

export const AIMING: string = `A person has asked to be told of something, in \`watch\`. A reader will judge turns against it, but can read only a few. Your job is to write the SQL that picks the turns worth reading.

Look at the real tools and wordings first. Then write one SELECT with a column turn_id that keeps every turn that could be a case, and drops those that plainly cannot. For "promises a refund that it did not issue", keep the turns whose answer speaks of a refund or of money back: the reader does the rest. Too wide is better than too narrow.

It is run on a batch of closed turns at a time, so use no LIMIT, no now() and no project. It cannot read findings, issues, reports or labels. If any turn could be a case, finish with SELECT turn_id FROM turns.`

const input = z.object({
  answer: z.string().trim().min(1).max(2000).describe('Which turns it keeps'),
  sql: z.string().trim().min(1).max(10_000),
})

const TRIED_ON = 1000

export const aim: Assign = async ({ watchId }, { telemetry, watches }) => {
  const watch = watches.get(watchId ?? '')
  if (!watch) return null

  const assignment: Assignment<{ sql: string }> = {
    instructions: AIMING,
    tools: [],
    question: 'Write the SQL that picks the turns to read for a watch.',
    facts: { watch: watch.text },
    deliverable: defineDeliverable({
      description: 'Hands in the SQL, which code tries out.',
      input,
      async examine({ sql }, { fault }) {
        const turnIds = await latestTurns(telemetry.history, TRIED_ON, watch.project ?? undefined)
        await turnsMatching(telemetry.sql, sql, turnIds).catch((error) => {
          if (!(error instanceof SqlError)) throw error
          fault(`It does not run: ${error.message}. ${error.hint}`)
        })
        return { sql }
      },
    }),
    async file(result) {
      const problem = 'The model wrote no SQL that runs, so any turn may be picked for this watch.'
      await watches.change(watch.watchId, result ? { ...result, problem: null } : { problem })
      return {}
    },
  }
  return assignment
}
