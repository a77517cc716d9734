// The contract as its clients see it. The web app imports nothing else of the server's.
import type { z } from 'zod'
import type { chatDraft } from './contract/chat-events.ts'
import type { apiError } from './contract/common.ts'
import type { ENDPOINTS } from './contract/index.ts'
import type { ParamNames } from './endpoint.ts'

export type { Json } from '../store/json.ts'

type Contract = typeof ENDPOINTS
export type Route = keyof Contract
export type Answer<Of extends Route> = z.output<Contract[Of]['answer']>
export type BodyOf<Of extends Route> = Contract[Of] extends { body: infer Schema } ? z.input<Schema> : never

/** All of a query travels as text, so a flag can be given as a boolean. */
export type QueryOf<Of extends Route> = Contract[Of] extends { query: infer Schema }
  ? { [Key in keyof z.input<Schema>]: z.input<Schema>[Key] | Extract<Parsed<Schema, Key>, boolean> }
  : never
type Parsed<Schema, Key> = z.output<Schema>[Key & keyof z.output<Schema>]

export type RequestOf<Of extends Route> = Part<'params', ParamNames<Of>, Record<ParamNames<Of>, string>> &
  Partial<Part<'query', QueryOf<Of>>> &
  Part<'body', BodyOf<Of>>
type Part<Name extends string, IfAny, Value = IfAny> = [IfAny] extends [never]
  ? Partial<Record<Name, never>>
  : Record<Name, Value>

export type ApiError = z.output<typeof apiError>
export type Health = Answer<'GET /api/health'>
export type ProjectSummary = Answer<'GET /api/projects'>[number]
export type SqlResult = Answer<'POST /api/sql'>

export type IssueList = Answer<'GET /api/issues'>
export type IssueDetail = Answer<'GET /api/issues/{issueId}'>
export type Issue = IssueDetail['issue']
export type IssueState = Issue['state']
export type Severity = Issue['severity']
export type CoverageGap = Answer<'GET /api/coverage'>[number]

export type SessionPage = Answer<'GET /api/sessions'>
export type SessionDetail = Answer<'GET /api/sessions/{sessionId}'>
export type SessionSummary = SessionDetail['session']
export type TurnDetail = Answer<'GET /api/turns/{traceId}'>
export type Finding = TurnDetail['findings'][number]
export type Mark = NonNullable<Finding['mark']>
export type SpanDetail = Answer<'GET /api/traces/{traceId}/spans/{spanId}'>
export type SpanKind = SpanDetail['kind']

export type RuleList = Answer<'GET /api/rules'>
export type RuleInfo = RuleList['rules'][number]
export type RuleTuning = RuleInfo['tunings'][number]
export type Backtest = Answer<'POST /api/rules/test'>
export type AlertStatus = Answer<'GET /api/alerts'>
export type AlertTest = Answer<'POST /api/alerts/test'>[number]

export type ChatEvent = Answer<'GET /api/chats/{chatId}'>['events'][number]
export type ChatDraft = z.output<typeof chatDraft>

export type InvestigatorStatus = Answer<'GET /api/investigator'>
export type Run = Answer<'GET /api/investigator/runs/{runId}'>
export type Watch = Answer<'POST /api/watches'>
export type Investigation = Answer<'GET /api/issues/{issueId}/investigation'>
export type Report = Investigation['reports'][number]
export type RuleDraft = NonNullable<Investigation['draft']>

export type { Case, Step } from '../evals/case.ts'
export type { Check, CheckResult } from '../evals/checks/check.ts'
export type { Conduct } from '../evals/conduct.ts'
export type { Replay, SafeTarget as Target } from '../evals/replay/target.ts'
export type SavedReplay = Answer<'GET /api/replays/{replayId}'>
export type Task = Answer<'GET /api/tasks/{taskId}'>
export type { CaseTrials, Design, Experiment, Results } from '../evals/experiments/experiment.ts'
