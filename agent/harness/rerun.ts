import { readArguments } from './arguments.ts'
import { callsIn, ofType } from './events.ts'
import type { EventLog } from './log.ts'
import { fitResult, MAX_RESULT, previewOf } from './preview.ts'
import type { Tool } from './tool.ts'

/** What a logged call gives today. Null unless it is a call of a tool that only reads. It logs nothing. */
export async function rerun(
  log: EventLog,
  callId: string,
  tools: Tool[],
  signal: AbortSignal,
): Promise<{ text: string } | null> {
  const call = callsIn(log.events).find(({ id }) => id === callId)
  const done = ofType(log.events, 'tool_done').find((event) => event.callId === callId)
  const tool = tools.find(({ name, approval }) => name === call?.tool && !approval)
  if (!call || !done || !tool) return null
  const project = ofType(log.events, 'started').findLast(({ seq }) => seq < done.seq)?.project
  const { value } = await tool.run(readArguments(tool.input, call) as never, {
    signal,
    readFile: log.readFile,
    project,
  })
  const { text, whole } = fitResult(value, MAX_RESULT, '')
  return { text: whole === undefined ? text : JSON.stringify(previewOf(value, MAX_RESULT)) }
}
