import { excerpt } from '../../store/format.ts'
import { stableId } from '../../store/ids.ts'
import type { Attributes } from '../../store/span.ts'
import type { Turn } from '../../store/turn.ts'
import { isSetting } from '../conventions/index.ts'
import type { SpanTree } from './tree.ts'

const MAX_TRAITS = 100
const MAX_VALUE_LENGTH = 80

/** What a turn can be compared with others by: how it was set up, and which models and tools it used. */
export function traitsOf(
  { downward }: SpanTree,
  turn: Pick<Turn, 'userId' | 'modelCalls' | 'toolCalls' | 'messages'>,
): Pick<Turn, 'traits' | 'promptId'> {
  const prompt = turn.messages.find((message) => message.role === 'system')?.text
  const promptId = prompt === undefined ? null : stableId(prompt)
  const describing = [
    downward[0],
    ...['agent', 'model'].flatMap((kind) => downward.find((node) => node.kind === kind) ?? []),
  ]
  const pairs: [string, string | null][] = [
    ['prompt', promptId && `${promptId.slice(0, 6)} ("${excerpt(prompt ?? '', 40)}")`],
    ['user', turn.userId],
    ...turn.modelCalls.map((call): [string, string | null] => ['model', call.model]),
    ...settingsIn(downward[0].span.resource),
    ...describing.flatMap((node) => settingsIn(node.span.attributes)),
    ...turn.toolCalls.map((call): [string, string] => ['tool', call.tool]),
  ]
  const traits = pairs.flatMap(([name, value]) =>
    value ? `${name.replaceAll('\t', ' ')}\t${value.replaceAll('\t', ' ')}` : [],
  )
  return { promptId, traits: [...new Set(traits)].slice(0, MAX_TRAITS) }
}

function settingsIn(attributes: Attributes): [string, string][] {
  const settings: [string, string][] = []
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value !== 'object' && String(value).length <= MAX_VALUE_LENGTH && isSetting(key))
      settings.push([key, String(value)])
  }
  return settings
}
