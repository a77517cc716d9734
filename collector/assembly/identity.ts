import { z } from 'zod'
import type { Attributes } from '../../store/span.ts'
import { objectIn, textAt } from '../conventions/attributes.ts'
import type { SpanTree } from './tree.ts'

const keys = z
  .union([z.string().trim().min(1), z.array(z.string().trim().min(1))])
  .nullish()
  .transform((given) => [given ?? []].flat())

/** The user's own attributes, which go before those of any convention. */
export const identityKeysSchema = z.strictObject({ session: keys, user: keys })
export type IdentityKeys = z.output<typeof identityKeysSchema>

export const NO_IDENTITY_KEYS: IdentityKeys = { session: [], user: [] }

/** The topmost span that names one decides. */
export function identityOf(
  { downward }: SpanTree,
  own: IdentityKeys,
): Record<'sessionId' | 'userId', string | undefined> {
  const first = (fact: 'sessionId' | 'userId', names: string[]): string | undefined => {
    for (const name of names) {
      for (const { span } of downward) {
        const value = valueAt(span.attributes, name) ?? valueAt(span.resource, name)
        if (value) return value
      }
    }
    return downward.find(({ facts }) => facts[fact])?.facts[fact]
  }
  return { sessionId: first('sessionId', own.session), userId: first('userId', own.user) }
}

/** `metadata.ticket` is the attribute of that name, or the key `ticket` of the JSON in the attribute `metadata`. */
function valueAt(attributes: Attributes, name: string): string | undefined {
  const dot = name.lastIndexOf('.')
  return (
    textAt(attributes, name) ??
    (dot > 0 ? textAt(objectIn(attributes[name.slice(0, dot)]), name.slice(dot + 1)) : undefined)
  )
}
