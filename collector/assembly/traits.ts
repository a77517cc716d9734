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
  const traits = new Set<string>()
  const add = (name: string, value: string | null): unknown =>
    value && traits.add(`${name.replaceAll('\t', ' ')}\t${value.replaceAll('\t', ' ')}`)
  function addSettings(attributes: Attributes): void {
    for (const key in attributes) {
      const value = attributes[key]
      if (typeof value !== 'object' && isSetting(key) && String(value).length <= MAX_VALUE_LENGTH)
        add(key, String(value))
    }
  }

  add('prompt', promptId && `${promptId.slice(0, 6)} ("${excerpt(prompt ?? '', 40)}")`)
  add('user', turn.userId)
  for (const { model } of turn.modelCalls) add('model', model)
  addSettings(downward[0].span.resource)
  for (const { span } of new Set(describing)) addSettings(span.attributes)
  for (const { tool } of turn.toolCalls) add('tool', tool)
  return { promptId, traits: [...traits].slice(0, MAX_TRAITS) }
}
