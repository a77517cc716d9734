import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { Search } from '../search.ts'

export interface SpanAddress {
  traceId: string
  spanId: string
}

interface SpanLinkProps {
  span: SpanAddress
  className?: string
  title?: string
  children: ReactNode
}

/** Selects a span on the page at hand. The router gives the link of the selected span `aria-current`. */
export function SpanLink({ span, ...rest }: SpanLinkProps): ReactNode {
  return (
    <Link
      to="."
      search={(search: Search) => ({ ...search, trace: span.traceId, span: span.spanId })}
      replace
      resetScroll={false}
      {...rest}
    />
  )
}
