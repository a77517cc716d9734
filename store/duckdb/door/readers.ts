import type { Readers, Telemetry } from '../../telemetry.ts'
import type { Connect } from '../database.ts'
import { exportSpans } from '../export.ts'
import { createHistory } from '../history.ts'
import { createInvestigations } from '../investigations.ts'
import { createIssues } from '../issues.ts'
import { createLabels } from '../labels.ts'
import { createOverview } from '../overview.ts'
import { createReads } from '../reads.ts'
import { transactional } from '../rows.ts'
import { createScores } from '../scores.ts'
import { createSessions } from '../sessions.ts'
import type { Summaries } from '../summaries/upkeep.ts'
import type { DuckDBDoor } from './door.ts'
import { leavingOut } from './without.ts'

export function readersWithout(connectToAll: Connect, door: DuckDBDoor, summaries: Summaries): Telemetry['without'] {
  const made = new Map<string, Readers>()
  return (project) => {
    const readers = made.get(project) ?? openReaders(project, connectToAll, door, summaries)
    made.set(project, readers)
    return readers
  }
}

/** Whatever lends a connection to these readers must go through `narrow`. */
function openReaders(project: string, connectToAll: Connect, door: DuckDBDoor, ofAll: Summaries): Readers {
  const narrow = leavingOut(project, connectToAll)
  const readAll = transactional(connectToAll)
  const [connect, read] = [narrow(connectToAll), narrow(readAll)]
  // Each member is written out, so that a new one cannot come through with all projects in it.
  const summaries: Summaries = {
    reading: (...wanted) => narrow(ofAll.reading(...wanted)),
    reusing:
      (...wanted) =>
      (key, work) =>
        narrow((narrowed) => ofAll.reusing(...wanted)([{ without: project }, ...key], narrowed))(work),
    catchUp: ofAll.catchUp,
  }
  const all = createReads(readAll, ofAll)
  return {
    export: (selection) => exportSpans(connect, selection),
    reads: {
      ...createReads(read, summaries),
      // These two go by rowid, which a view does not have.
      turn: (traceId) => all.turn(traceId).then((detail) => (detail?.turn.project === project ? null : detail)),
      findings: async () => (await all.findings()).filter((finding) => finding.project !== project),
    },
    sessions: createSessions(read, summaries),
    issues: createIssues(connect, summaries),
    investigations: createInvestigations(connect),
    labels: createLabels(connect),
    scores: createScores(connect),
    overview: createOverview(summaries),
    history: createHistory(connect, summaries),
    sql: door.through(connect),
  }
}
