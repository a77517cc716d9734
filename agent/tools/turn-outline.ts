import { z } from 'zod'
import { excerpt } from '../../store/format.ts'
import type { Reads, TurnDetail } from '../../store/reads.ts'
import { defineTool, type Tool, ToolError } from '../harness/tool.ts'
import { isoTime, percent, tidy } from './numbers.ts'
import { outlineSteps } from './steps.ts'
import { sumWaits, waitsOf } from './time-spent.ts'

const MAX_TEXT = 600
const MAX_WAITS = 6

export function turnOutline(reads: Reads): Tool {
  return defineTool({
    name: 'turn_outline',
    description: 'One turn: its question, answer, findings, where its time went, and its steps with loops folded.',
    input: z.object({ turn_id: z.string() }),
    async run({ turn_id }) {
      const detail = await findTurn(reads, turn_id)
      const { turn, modelCalls, toolCalls, findings, labels } = detail
      const outline = {
        turn_id: turn.turnId,
        project: turn.project,
        session_id: turn.sessionId,
        agent: turn.agent,
        start_time: isoTime(turn.startTime),
        still_open: !turn.closed || undefined,
        duration_ms: turn.durationMs,
        model_calls: modelCalls.length,
        tool_calls: toolCalls.length,
        failed_tool_calls: toolCalls.filter((call) => call.failed).length,
        input_tokens: turn.inputTokens,
        cached_input_tokens: turn.cachedInputTokens,
        output_tokens: turn.outputTokens,
        cost_usd: turn.costUsd,
        question: turn.input && excerpt(turn.input, MAX_TEXT),
        answer: turn.output && excerpt(turn.output, MAX_TEXT),
        findings: findings.map((finding) => ({
          rule: finding.rule,
          severity: finding.severity,
          message: finding.message,
          issue_id: finding.issueId,
          span_id: finding.spanIds[0],
          wasted_ms: finding.wastedMs,
          wasted_usd: finding.wastedUsd,
          marked: finding.mark ?? undefined,
        })),
        labels_by_people:
          labels.length > 0
            ? labels.map(({ name, good, note, author }) => ({
                name,
                good,
                author,
                note: note ? excerpt(note, MAX_TEXT) : undefined,
              }))
            : undefined,
        time_went_to: sumWaits(waitsOf(detail))
          .slice(0, MAX_WAITS)
          .map(({ cause, name, ms }) => ({
            cause,
            name: name || undefined,
            waited_ms: ms,
            percent: percent(ms, turn.durationMs ?? 0),
          })),
        steps: outlineSteps(detail),
      }
      return { value: tidy(outline) }
    },
  })
}

export async function findTurn(reads: Reads, id: string): Promise<TurnDetail> {
  // Some tools show a trace's id as a UUID, or after 0x.
  const detail = await reads.turn(id.trim().toLowerCase().replace(/^0x|-/g, ''))
  if (detail) return detail
  const [known] = await reads.existing([id.trim()])
  const hint = known?.turnId
    ? `That is a ${known.kind} of the turn ${known.turnId}.`
    : known?.kind === 'session' || known?.kind === 'user'
      ? `That is a ${known.kind}. Select its turns from the view turns, by ${known.kind}_id.`
      : 'Give a whole turn_id, of 32 hex digits, from issues or run_sql.'
  throw new ToolError(`there is no turn ${id}`, hint)
}
