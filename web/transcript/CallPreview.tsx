import type { ReactNode } from 'react'
import type { ToolCall } from '../data/types.ts'
import { excerpt } from '../ui/format.ts'
import { indentJson } from '../ui/json.ts'

/** A call's arguments and what came of them, in one line. */
export function CallPreview({ call }: { call: ToolCall }): ReactNode {
  const outcome = (call.failed && call.error) || call.result
  return (
    <span className="mono muted call-preview">
      {call.arguments && <span className="truncate">{lineOf(call.arguments)}</span>}
      {outcome && <span className="truncate">→ {lineOf(outcome)}</span>}
    </span>
  )
}

function lineOf(text: string): string {
  return excerpt(indentJson(text), 160)
}
