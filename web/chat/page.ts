import { useLocation, useParams, useSearch } from '@tanstack/react-router'
import type { PageContext } from '../data/chats.ts'
import { useApi } from '../data/hooks.ts'

/** What the person is looking at. */
export interface Subject {
  context: PageContext
  /** Empty on a page that is about nothing in particular. */
  label: string
  questions: string[]
}

/** The API's limit. What is longer names nothing. */
const MAX_ID = 500

const QUESTIONS = {
  span: ['What happened in this span?', 'What went wrong in this turn?', 'Where did the time go in this turn?'],
  turn: [
    'What went wrong in this turn?',
    'Where did the time go in this turn?',
    'Do other turns have the same problem?',
  ],
  session: [
    'What happened in this session?',
    'Did the user get what they asked for?',
    'Which turn here cost the most, and why?',
  ],
  issue: [
    'What causes this issue, and how do I fix it?',
    'When did this issue begin?',
    'What do the turns with this issue have in common?',
  ],
  rule: ['What has this rule found lately?', 'Does this rule flag turns that are fine?', 'Chart its findings by day'],
  prompt: ['What changed in the latest version of this prompt?', 'Try a better version of this prompt on a dataset'],
  dataset: ['What do the cases of this dataset expect?', 'Try a better prompt on this dataset'],
  experimentId: ['What does this experiment show?', 'Which cases broke, and why?'],
  evaluator: ['What does this evaluator check, and can I trust it?'],
  any: [
    'What should I fix first?',
    'Which tools fail most often?',
    'Why were the slowest turns slow?',
    'Chart the cost by day',
  ],
}

/** What the `name` in an address is the name of. */
const NAMED: Record<string, string> = {
  prompts: 'prompt',
  datasets: 'dataset',
  evaluators: 'evaluator',
  labelling: 'evaluator',
}

export const NO_SUBJECT: Subject = { context: {}, label: '', questions: QUESTIONS.any }

export function useSubject(): Subject {
  const params = useParams({ strict: false })
  const search = useSearch({ strict: false })
  const sessionId = params.sessionId ?? params._splat
  const turnId = params.turnId ?? (sessionId && search.turn)
  const spanId = (turnId || sessionId) && search.span
  const named = NAMED[useLocation().pathname.split('/')[1] ?? '']
  const given = {
    project: search.project,
    issueId: params.issueId,
    ruleId: params.ruleId,
    experimentId: params.experimentId,
    sessionId,
    turnId,
    spanId,
    ...(named && { [named]: params.name }),
  }
  const context: PageContext = Object.fromEntries(Object.entries(given).filter(([, id]) => id && id.length <= MAX_ID))

  const { issueId = '' } = context
  const title = useApi('GET /api/issues/{issueId}', { params: { issueId } }, { enabled: issueId !== '' }).data?.issue
    .title
  const parts = [
    issueId && `Issue: ${title ?? issueId.slice(0, 8)}`,
    context.ruleId && `Rule ${context.ruleId}`,
    context.prompt && `Prompt ${context.prompt}`,
    context.dataset && `Dataset ${context.dataset}`,
    context.evaluator && `Evaluator ${context.evaluator}`,
    context.experimentId && `Experiment ${context.experimentId.slice(0, 8)}`,
    context.spanId && `Span ${context.spanId.slice(0, 8)}`,
    context.turnId && `Turn ${context.turnId.slice(0, 8)}`,
    context.sessionId && `Session ${context.sessionId}`,
    context.project && `Project ${context.project}`,
  ]
  const kind =
    (['span', 'turn', 'session', 'issue', 'rule'] as const).find((one) => context[`${one}Id`]) ??
    (['prompt', 'dataset', 'evaluator', 'experimentId'] as const).find((one) => context[one])
  return { context, label: parts.filter(Boolean).join(' · '), questions: QUESTIONS[kind ?? 'any'] }
}
