import type { ReactNode } from 'react'
import { useSpanContent, useToolCall } from '../data/turns.ts'
import type { ModelCall, Part, SpanOutline, ToolCall } from '../data/types.ts'
import { Diff } from '../payload/Diff.tsx'
import { comparable } from '../payload/diff-rows.ts'
import { lineOf } from '../payload/line.ts'
import { useChangeSearch, useTraceSearch } from '../trace/search.ts'
import type { Story } from '../trace/story.ts'
import { Field } from '../ui/Field.tsx'
import { excerpt, formatCount } from '../ui/format.ts'
import { Loaded } from '../ui/states.tsx'

type Call = ToolCall | ModelCall

/** A list of thousands would be no choice. */
const NEAREST = 100

/** The earlier of the two calls is always the one that lines are taken from. */
export function Compare({ story, call }: { story: Story; call: Call }): ReactNode {
  const { versus } = useTraceSearch()
  const change = useChangeSearch()
  const calls: Call[] = 'tool' in call ? story.detail.toolCalls : story.detail.modelCalls
  const own = calls.indexOf(call)
  const isAlike = (other: Call): boolean => nameOf(other) === nameOf(call)
  const other =
    calls.find(({ callId }) => callId === versus && callId !== call.callId) ??
    calls.slice(0, own).findLast(isAlike) ??
    calls.slice(own + 1).find(isAlike) ??
    calls[own - 1] ??
    calls[own + 1]
  if (!other)
    return <p className="muted">This turn has no other {'tool' in call ? 'tool' : 'model'} call to compare with.</p>

  const [before, after] = calls.indexOf(other) < own ? [other, call] : [call, other]
  const [from, to] = [before, after].map(({ spanId }) => story.places.get(spanId)?.span) as [SpanOutline, SpanOutline]
  const choices = [...calls.entries()].filter(
    ([index, one]) => one === other || (one !== call && Math.abs(index - own) <= NEAREST),
  )
  return (
    <>
      <Field
        label={`Compare call ${formatCount(own + 1)} with`}
        hint={`From call ${formatCount(calls.indexOf(before) + 1)} (−) to call ${formatCount(calls.indexOf(after) + 1)} (+)`}
      >
        {(control) => (
          <select {...control} value={other.callId} onChange={({ target }) => change({ versus: target.value })}>
            {choices.map(([index, one]) => (
              <option key={one.callId} value={one.callId}>
                {`${formatCount(index + 1)}. ${excerpt(nameOf(one), 40)} ${'tool' in one ? lineOf(one.arguments ?? '', 50) : ''}`}
              </option>
            ))}
          </select>
        )}
      </Field>
      {'tool' in call ? (
        <ToolDiff traceId={from.traceId} before={before} after={after} />
      ) : (
        <ModelDiff before={from} after={to} />
      )}
    </>
  )
}

function nameOf(call: Call): string {
  return 'tool' in call ? call.tool : (call.model ?? 'Model call')
}

function ToolDiff({ traceId, before, after }: { traceId: string; before: Call; after: Call }): ReactNode {
  const [first, second] = [useToolCall(traceId, before.callId), useToolCall(traceId, after.callId)]
  return (
    <Loaded query={first}>
      {(one) => (
        <Loaded query={second}>
          {(other) => (
            <>
              <Diff label="Arguments" before={one.arguments} after={other.arguments} />
              <Diff label="Result" before={one.result ?? one.error} after={other.result ?? other.error} />
            </>
          )}
        </Loaded>
      )}
    </Loaded>
  )
}

function ModelDiff({ before, after }: Record<'before' | 'after', SpanOutline>): ReactNode {
  const [first, second] = [useSpanContent(before), useSpanContent(after)]
  return (
    <Loaded query={first}>
      {(one) => (
        <Loaded query={second}>
          {(other) => (
            <>
              <Diff label="Input" before={scriptOf(one.input)} after={scriptOf(other.input)} />
              <Diff label="Output" before={scriptOf(one.output)} after={scriptOf(other.output)} />
            </>
          )}
        </Loaded>
      )}
    </Loaded>
  )
}

const scripts = new WeakMap<Part[], string>()

/** Kept, since the pane renders again far more often than a prompt of megabytes can be laid out. */
function scriptOf(parts: Part[]): string | null {
  if (parts.length === 0) return null
  const script =
    scripts.get(parts) ??
    parts
      .map(({ type, role, tool, text }) => `[${tool ? `${type} ${tool}` : (role ?? type)}]\n${comparable(text)}`)
      .join('\n')
  scripts.set(parts, script)
  return script
}
