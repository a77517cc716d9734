import { OTLP_PATHS } from '../../collector/http.ts'
import type { Route } from '../types.ts'
import type { Role } from './caller.ts'

/** The least that a route takes. An admin may do all, and neither of the other roles includes the other. */
export type Need = 'nothing' | Role

const OPEN: Route[] = ['GET /api/health', 'GET /api/me', 'POST /api/sign-in', 'POST /api/sign-out']
/** The web app's files hold no data, and the page for signing in is among them. */
const PAGES = ['GET /', 'GET /*', 'GET /assets/*']
const INGEST = [...Object.keys(OTLP_PATHS).map((path) => `ALL ${path}`), 'POST /api/import']

/** These get the services of `viewer.ts`. Add a route only if all that it gives has been narrowed there. */
const VIEWER: Route[] = [
  'GET /api/openapi.json',
  'GET /api/projects',
  'GET /api/demo',
  'GET /api/overview',
  'GET /api/coverage',
  'GET /api/issues',
  'GET /api/issues/{issueId}',
  'GET /api/issues/{issueId}/investigation',
  'PUT /api/findings/{findingId}/mark',

  'GET /api/sessions',
  'GET /api/session-news',
  'GET /api/session-values',
  'GET /api/sessions/{sessionId}',
  'GET /api/filter',
  'POST /api/filter',
  'GET /api/matches',
  'GET /api/turns/{traceId}',
  'GET /api/turns/{traceId}/tool-calls/{callId}',
  'GET /api/turns/{traceId}/scores',
  'GET /api/traces/{traceId}/spans/{spanId}',
  'GET /api/traces/{traceId}/spans/{spanId}/content',
  'POST /api/sql',
  'GET /api/sql/schema',

  'GET /api/rules',
  'GET /api/rule-scopes',
  'GET /api/rules/{ruleId}/inherited',
  'POST /api/rules/test',
  'GET /api/rule-drafts',
  'GET /api/investigator',
  'GET /api/investigator/runs',
  'GET /api/investigator/runs/{runId}',
  'GET /api/watches',

  'GET /api/assistant',
  'GET /api/chats',
  'POST /api/chats',
  'GET /api/chats/{chatId}',
  'DELETE /api/chats/{chatId}',
  'POST /api/chats/{chatId}/questions',
  'POST /api/chats/{chatId}/cancel',
  'POST /api/chats/{chatId}/reruns/{callId}',
  'PUT /api/chats/{chatId}/labels/{turnId}',
  'DELETE /api/chats/{chatId}/labels/{turnId}',
  'GET /api/memory',
  'PUT /api/memory',

  'GET /api/datasets',
  'GET /api/datasets/{name}',
  'GET /api/datasets/{name}/cases',
  'GET /api/datasets/{name}/cases/{caseId}',
  'GET /api/datasets/{name}/versions',
  'GET /api/datasets/{name}/changes',
  'GET /api/experiments',
  'GET /api/experiments/{experimentId}',
  'GET /api/experiments/{experimentId}/results',
  'GET /api/experiments/{experimentId}/trials',
  'GET /api/replays',
  'GET /api/replays/{replayId}',
  'GET /api/evaluators',
  'GET /api/evaluators/{name}',
  'GET /api/evaluators/{name}/scores',
  'GET /api/evaluators/{name}/queue',
  'POST /api/evaluators/{name}/queue',
  'DELETE /api/evaluators/{name}/queue',
  'GET /api/evaluators/{name}/turns/{turnId}',
  'PUT /api/evaluators/{name}/labels/{turnId}',
  'DELETE /api/evaluators/{name}/labels/{turnId}',
  'GET /api/prompts',
  'GET /api/prompts/{name}',
  'GET /api/prompts/{name}/text',
  'GET /api/prompts/{name}/diff',
]
const VIEWER_BESIDE_CONTRACT = [
  'GET /api/export',
  'GET /api/datasets/{name}/export',
  'GET /api/chats/{chatId}/events',
  'ALL /mcp',
  'GET /metrics',
]

const NEEDS = new Map<string, Need>([
  ...[...OPEN, ...PAGES].map((route) => [route, 'nothing'] as const),
  ...INGEST.map((route) => [route, 'ingest'] as const),
  ...[...VIEWER, ...VIEWER_BESIDE_CONTRACT].map((route) => [route, 'viewer'] as const),
])

/** Whatever is not listed is for admins. */
export function needOf(route: string | undefined): Need {
  return NEEDS.get(route ?? '') ?? 'admin'
}
