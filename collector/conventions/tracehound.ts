import type { Span } from '../../store/span.ts'
import type { CutShort } from '../../store/turn.ts'
import type { Convention } from './convention.ts'

const CUT_SHORT: CutShort[] = ['cancelled', 'forced', 'error']

/** What our own agents add to the GenAI conventions. Any sender may do the same. */
export const tracehound: Convention = {
  id: 'tracehound',
  notSettings: /^tracehound\./,
  remedies: {},
  kind: () => undefined,
  read: (span) => ({
    resultsAreData: isOn(span, 'tracehound.results_are_data') || undefined,
    isAside: isOn(span, 'tracehound.checkpoint') || undefined,
    cutShort: CUT_SHORT.find((ending) => ending === span.attributes['tracehound.ended']),
  }),
}

/** OTEL_RESOURCE_ATTRIBUTES can only give text. */
function isOn({ attributes, resource }: Span, key: string): boolean {
  const value = attributes[key] ?? resource[key]
  return value === true || value === 'true'
}
