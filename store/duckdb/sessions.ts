import type { Sessions } from '../sessions.ts'
import type { Connect } from './database.ts'
import { readPage } from './sessions/list.ts'
import { readNames } from './sessions/names.ts'
import { readNews } from './sessions/news.ts'
import { readSession } from './sessions/summaries.ts'
import { readValues } from './sessions/values.ts'

export function createSessions(read: Connect): Sessions {
  return {
    list: (query) => read((connection) => readPage(connection, query)),
    news: (filter, since) => read((connection) => readNews(connection, filter, since)),
    values: (query) => read((connection) => readValues(connection, query)),
    names: (query) => read((connection) => readNames(connection, query)),
    get: (sessionId, project) => read((connection) => readSession(connection, sessionId, project)),
  }
}
