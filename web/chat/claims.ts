import type { Claim } from './exchanges.ts'

/** As much of an HTML syntax tree as is needed here. */
interface Node {
  type: string
  tagName?: string
  value?: string
  properties?: Record<string, unknown>
  children?: Node[]
  position?: { start: { offset?: number }; end: { offset?: number } }
}

interface Stretch {
  start: number
  end: number
  /** Without one, it is the mark on an unverified claim. */
  claim?: Claim
}

/** The server writes this after each claim that it could not verify. */
const MARK = ' (unverified)'

const element = (tagName: string, properties: Record<string, unknown>, children: Node[]): Node => ({
  type: 'element',
  tagName,
  properties,
  children,
})
const text = (value: string): Node => ({ type: 'text', value })

/**
 * A rehype plugin. A figure with a step behind it becomes a <button> whose value is the claim's index, and what is
 * unverified a <mark>. Claims are places in the source, so they are found by the nodes' own places there.
 */
export function markClaims({ source, claims }: { source: string; claims: Claim[] }): (tree: Node) => void {
  const stretches = claims.flatMap((claim): Stretch[] => {
    const { start, end, verified, callId } = claim
    if (verified) return callId === null ? [] : [{ start, end, claim }]
    return [
      { start, end, claim },
      ...(source.startsWith(MARK, end) ? [{ start: end + 1, end: end + MARK.length }] : []),
    ]
  })

  /** A button cannot stand inside a link, so there it goes to `afterLink`, empty. */
  function wrap({ claim }: Stretch, words: string, afterLink: Node[] | undefined): Node {
    if (!claim?.verified) return element('mark', { dataUnverified: claim ? 'claim' : 'mark' }, [text(words)])
    const properties = { value: String(claims.indexOf(claim)) }
    afterLink?.push(element('button', properties, []))
    return afterLink ? text(words) : element('button', properties, [text(words)])
  }

  function split(value: string, place: Node['position'], afterLink: Node[] | undefined): Node[] {
    const [from = 0, to = 0] = [place?.start.offset, place?.end.offset]
    const parts: Node[] = []
    let taken = 0
    for (const stretch of stretches) {
      const [start, end] = [Math.max(stretch.start, from), Math.min(stretch.end, to)]
      const words = source.slice(start, Math.max(start, end)).replaceAll('`', '')
      if (!words.trim()) continue
      // Escapes, entities and indents make the text shorter than its source, but keep the order of equal words.
      const at = nthIndex(value, words, source.slice(from, start).split(words).length - 1)
      if (at < taken) continue
      parts.push(text(value.slice(taken, at)), wrap(stretch, words, afterLink))
      taken = at + words.length
    }
    return [...parts, text(value.slice(taken))]
  }

  function visit(parent: Node, afterLink?: Node[]): void {
    parent.children = parent.children?.flatMap((node) => {
      // The text of a code block has no place of its own.
      const place = node.position ?? (parent.tagName === 'code' ? parent.position : undefined)
      if (node.type === 'text') return place ? split(node.value ?? '', place, afterLink) : node
      if (node.tagName !== 'a') {
        visit(node, afterLink)
        return node
      }
      const buttons: Node[] = []
      visit(node, buttons)
      const leadsNowhere = claims.some(({ end, verified }) => !verified && end === place?.end.offset)
      return [...(leadsNowhere ? (node.children ?? []) : [node]), ...buttons]
    })
  }
  return (tree) => visit(tree)
}

function nthIndex(value: string, words: string, skipped: number): number {
  const parts = value.split(words)
  return skipped < parts.length - 1 ? parts.slice(0, skipped + 1).join(words).length : -1
}
