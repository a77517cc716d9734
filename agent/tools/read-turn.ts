import { z } from 'zod'
import { excerpt, formatCount } from '../../store/format.ts'
import type { Telemetry } from '../../store/telemetry.ts'
import { MAX_RESULT } from '../harness/preview.ts'
import { defineTool, type Tool, ToolError } from '../harness/tool.ts'
import { isoTime } from './numbers.ts'
import { paginate } from './reading/pages.ts'
import { partsOf } from './reading/parts.ts'
import { CUT, sizeOf } from './reading/passages.ts'
import { findTurn } from './turn-outline.ts'

const ABOUT_CUTS =
  'The agent saw what is marked CUT. Before you call a fact invented, look for it there with read_span.'
const aboutPages = (next: number): string => `The turn goes on: read page ${next} before you judge it.`
/** For the numbers of the page, and the notes. */
const RESERVED = sizeOf({ page: 1000, pages: 1000, note: `${aboutPages(1000)} ${ABOUT_CUTS}` })

export function readTurn({ reads, history, labels }: Telemetry): Tool {
  return defineTool({
    name: 'read_turn',
    description:
      "One turn as it was said, to judge it: the system prompt, question, calls with their results, answer and the user's next message. A long turn has several pages.",
    input: z.object({ turn_id: z.string(), page: z.number().int().min(1).default(1) }),
    async run({ turn_id, page }) {
      const detail = await findTurn(reads, turn_id)
      const { turn } = detail
      const transcript = await history.transcript(turn.turnId)
      if (!transcript) throw new ToolError(`the turn ${turn_id} is no longer stored`, 'Go on without it.')

      const head = {
        turn_id: turn.turnId,
        agent: turn.agent ? excerpt(turn.agent) : undefined,
        start_time: isoTime(turn.startTime),
        still_open: !turn.closed || undefined,
      }
      const parts = partsOf(detail, transcript, await labels.ofTurns([turn.turnId]))
      const pages = paginate(parts, MAX_RESULT - sizeOf(head) - RESERVED)
      const content = pages[page - 1]
      if (!content)
        throw new ToolError(
          `the turn has only ${formatCount(pages.length, 'page')}`,
          `Give a page up to ${pages.length}.`,
        )

      const notes = [page < pages.length && aboutPages(page + 1), JSON.stringify(content).includes(CUT) && ABOUT_CUTS]
      const note = notes.filter(Boolean).join(' ') || undefined
      // Not `tidy`: the numbers in arguments and results must stay as they were.
      return { value: JSON.parse(JSON.stringify({ ...head, page, pages: pages.length, note, ...content })) }
    },
  })
}
