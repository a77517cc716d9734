import type { LinkOptions } from '@tanstack/react-router'
import type { Json } from '../../../api/types.ts'

export interface IdLink {
  id: string
  to: LinkOptions
  byModel?: boolean
}

/** One link for each id in a cell, if the row has what such a link needs. For a `rule`, that is `modelKinds`. */
export function linksOf(columns: string[], row: Json[], index: number, modelKinds?: string[]): IdLink[] {
  const name = columns[index]?.toLowerCase() ?? ''
  const ids = [row[index]].flat()
  if (!ids.every((id): id is string => typeof id === 'string' && id !== '')) return []

  const beside = (wanted: string): string | undefined => {
    const values = new Set(row.filter((_, place) => columns[place]?.toLowerCase() === wanted))
    const [value] = values
    // Of two turns in one row, nothing tells which has the span.
    return values.size === 1 && typeof value === 'string' ? value : undefined
  }
  if (name === 'rule' && !modelKinds) return []
  return ids.flatMap((id): IdLink | IdLink[] => {
    if (name === 'rule' && modelKinds?.includes(id))
      return { id, to: { to: '/sessions', search: { project: beside('project'), rule: id } }, byModel: true }
    const to = targetOf(name, id, beside)
    return to ? { id, to } : []
  })
}

function targetOf(name: string, id: string, beside: (name: string) => string | undefined): LinkOptions | undefined {
  // The picker's project would be wrong for a row of another one.
  const project = beside('project')
  const inTurn = (turnId: string | undefined, search: object = {}): LinkOptions | undefined =>
    turnId ? { to: '/turns/$turnId', params: { turnId }, search: { project, ...search } } : undefined

  switch (name.replace(/_ids$/, '_id')) {
    case 'turn_id':
    case 'trace_id':
      return inTurn(id)
    case 'span_id':
    case 'parent_span_id':
      return inTurn(beside('trace_id') ?? beside('turn_id'), { span: id })
    case 'finding_id':
      return inTurn(beside('turn_id'), { finding: id })
    case 'session_id':
      return { to: '/sessions/$sessionId', params: { sessionId: id }, search: { project } }
    case 'issue_id':
      return { to: '/issues/$issueId', params: { issueId: id }, search: { project } }
    case 'rule':
      return { to: '/rules/$ruleId', params: { ruleId: id }, search: { project } }
    default:
      return undefined
  }
}
