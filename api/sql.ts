import type { SQL_ENDPOINTS } from './contract/sql.ts'
import type { Handlers } from './endpoint.ts'
import type { Services } from './services.ts'

export function sqlHandlers({ telemetry }: Services): Handlers<typeof SQL_ENDPOINTS> {
  return {
    'POST /api/sql': ({ body, signal }) => telemetry.sql.run(body.sql, signal),
    'GET /api/sql/schema': async () => ({ dialect: telemetry.sql.dialect, views: await telemetry.sql.schema() }),
  }
}
