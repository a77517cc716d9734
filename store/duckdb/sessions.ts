import type { Sessions } from '../sessions.ts'
import type { Connect } from './database.ts'
import { readPage } from './sessions/list.ts'
import { readNames } from './sessions/names.ts'
import { readNews } from './sessions/news.ts'
import { readSession } from './sessions/summaries.ts'
import { readValues } from './sessions/values.ts'
import { SESSION_TOTALS } from './summaries/sessions.ts'
import { STRUCK_TURNS } from './summaries/struck.ts'
import type { Summaries } from './summaries/upkeep.ts'

export function createSessions(read: Connect, { reading, reusing }: Summaries): Sessions {
  const summed = reusing(SESSION_TOTALS, STRUCK_TURNS)
  return {
    // With `last`, the answer depends on the clock too.
    list: (query) => summed(['sessions', query, query.last && Date.now()], (connection) => readPage(connection, query)),
    news: (filter, since) => summed(['news', filter, since], (connection) => readNews(connection, filter, since)),
    values: (query) => read((connection) => readValues(connection, query)),
    names: (query) => read((connection) => readNames(connection, query)),
    get: (sessionId, project) => reading(SESSION_TOTALS)((connection) => readSession(connection, sessionId, project)),
  }
}
