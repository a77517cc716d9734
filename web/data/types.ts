import type { Answer, Issue, IssueDetail, SessionDetail, TurnDetail } from '../../api/types.ts'

export type Turn = TurnDetail['turn']
export type SessionTurn = SessionDetail['turns'][number]
export type Message = TurnDetail['messages'][number]
export type ModelCall = TurnDetail['modelCalls'][number]
export type ToolCall = TurnDetail['toolCalls'][number]
export type SpanOutline = TurnDetail['spans'][number]
export type Timed = Pick<Turn, 'startTime' | 'durationMs'>
export type Example = IssueDetail['examples'][number]
export type Wasted = Pick<Issue, 'wastedMs' | 'wastedTokens' | 'wastedUsd'>
export type Stretch = TurnDetail['criticalPath'][number]
export type SpanContent = Answer<'GET /api/traces/{traceId}/spans/{spanId}/content'>
export type Part = SpanContent['input'][number]
