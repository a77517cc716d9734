import type { Attributes, Span, SpanExtras } from '../../store/span.ts'
import { textAt } from '../conventions/attributes.ts'
import * as wire from './values.ts'
import { MalformedError, type Wire } from './values.ts'

/** How an export names a project that its spans do not. It stands for the header, so it is not kept as an attribute. */
export const PROJECT_KEY = 'tracehound.project'

export interface Decoded {
  /** Log records too. */
  spans: Span[]
  /** Why each one that was left out could not be used. */
  rejections: string[]
}

/** What the spans or log records of one scope share. */
export interface Origin {
  project: string | undefined
  resource: Attributes
  scope: string
  extras: Pick<SpanExtras, 'scopeVersion' | 'scopeAttributes'>
}

/** The names of a signal's three levels in a request, and how one of its items is read. */
export interface Layout {
  levels: [resources: string, scopes: string, items: string]
  read(item: Wire, origin: Origin): Span
  describe(item: Wire | null): string
}

/** One bad item is left out, and the rest are read. */
export function readItems(request: Wire, { levels, read, describe }: Layout, into: Decoded): void {
  for (const group of wire.children(request, levels[0])) {
    const resource = wire.attributes(wire.child(group, 'resource'))
    const project = textAt(resource, PROJECT_KEY)
    delete resource[PROJECT_KEY]
    for (const scoped of wire.children(group, levels[1])) {
      const origin = readOrigin(wire.child(scoped, 'scope'), resource, project)
      for (const item of wire.list(scoped, levels[2])) {
        try {
          into.spans.push(read(wire.asMessage(item, 'it'), origin))
        } catch (error) {
          if (!(error instanceof MalformedError)) throw error
          into.rejections.push(`${describe(item as Wire | null)}: ${error.message}`)
        }
      }
    }
  }
}

function readOrigin(scope: Wire, resource: Attributes, project: string | undefined): Origin {
  const attributes = wire.attributes(scope)
  return {
    project,
    resource,
    scope: wire.text(scope, 'name'),
    extras: {
      scopeVersion: wire.text(scope, 'version') || undefined,
      scopeAttributes: Object.keys(attributes).length > 0 ? attributes : undefined,
    },
  }
}
