import { ALERT_ENDPOINTS } from './alerts.ts'
import { CHAT_ENDPOINTS } from './chats.ts'
import { DATA_ENDPOINTS } from './data.ts'
import { DATASET_ENDPOINTS } from './datasets.ts'
import { DEMO_ENDPOINTS } from './demo.ts'
import { EVALUATOR_ENDPOINTS } from './evaluators.ts'
import { EXPERIMENT_ENDPOINTS } from './experiments.ts'
import { FILTER_ENDPOINTS } from './filter.ts'
import { INVESTIGATOR_ENDPOINTS } from './investigator.ts'
import { ISSUE_ENDPOINTS } from './issues.ts'
import { KEY_ENDPOINTS } from './keys.ts'
import { LABELLING_ENDPOINTS } from './labelling.ts'
import { MEMORY_ENDPOINTS } from './memory.ts'
import { OVERVIEW_ENDPOINTS } from './overview.ts'
import { PROMPT_ENDPOINTS } from './prompts.ts'
import { REPLAY_ENDPOINTS } from './replays.ts'
import { REPORT_ENDPOINTS } from './reports.ts'
import { RULE_ENDPOINTS } from './rules.ts'
import { SERVER_ENDPOINTS } from './server.ts'
import { SESSION_ENDPOINTS } from './sessions.ts'
import { SQL_ENDPOINTS } from './sql.ts'
import { TASK_ENDPOINTS } from './tasks.ts'
import { TURN_ENDPOINTS } from './turns.ts'

/** The public JSON API. It is written apart from the store's types, so that those can change while this does not. */
export const ENDPOINTS = {
  ...SERVER_ENDPOINTS,
  ...KEY_ENDPOINTS,
  ...ISSUE_ENDPOINTS,
  ...SESSION_ENDPOINTS,
  ...TURN_ENDPOINTS,
  ...OVERVIEW_ENDPOINTS,
  ...SQL_ENDPOINTS,
  ...RULE_ENDPOINTS,
  ...ALERT_ENDPOINTS,
  ...DEMO_ENDPOINTS,
  ...CHAT_ENDPOINTS,
  ...MEMORY_ENDPOINTS,
  ...FILTER_ENDPOINTS,
  ...INVESTIGATOR_ENDPOINTS,
  ...REPORT_ENDPOINTS,
  ...DATA_ENDPOINTS,
  ...DATASET_ENDPOINTS,
  ...REPLAY_ENDPOINTS,
  ...EXPERIMENT_ENDPOINTS,
  ...EVALUATOR_ENDPOINTS,
  ...LABELLING_ENDPOINTS,
  ...PROMPT_ENDPOINTS,
  ...TASK_ENDPOINTS,
}
