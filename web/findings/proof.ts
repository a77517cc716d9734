import type { Finding } from '../../api/types.ts'

export type Evidence = Pick<Finding, 'turnId' | 'spanIds'> & { rule?: string; findingId?: string }

/** A slow turn names its top span first, and then the spans that took the time. */
export function provingSpanIds({ rule, spanIds }: Evidence): string[] {
  return rule === 'slow-turn' && spanIds.length > 1 ? spanIds.slice(1) : spanIds
}
