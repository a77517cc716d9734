import { Link, type LinkOptions } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { type Search, usePageSearch } from '../search.ts'
import { InertLink } from '../ui/Markdown.tsx'

export const PAGES = 'turns|sessions|issues|rules|datasets|experiments|evaluators|labelling|prompts|replays'
const OWN_PAGE = new RegExp(String.raw`^/(${PAGES})/([^?#]+)(?:\?([^#]*))?`)
/** What a link may choose on a page of the evals. None of these opens a form or fills one in. */
const CHOICES = ['version', 'against', 'case', 'variant', 'show', 'q']

/** A trace can put words in the model's mouth, so its links lead only to pages that show one stored thing. */
export function AnswerLink({ href, children }: { href?: string | undefined; children?: ReactNode }): ReactNode {
  const to = targetOf(href ?? '', usePageSearch().project)
  if (!to) return <InertLink href={href}>{children}</InertLink>
  return (
    <Link {...to} className="link">
      {children}
    </Link>
  )
}

function targetOf(href: string, chosen: string | undefined): LinkOptions | undefined {
  const [, page, encoded = '', query] = OWN_PAGE.exec(href) ?? []
  const id = decode(encoded)
  if (!id || id.split('/').some((part) => part === '.' || part === '..')) return undefined
  const { project: named, turn, span, finding } = Object.fromEntries(new URLSearchParams(query))
  const project = named ?? chosen
  if (page === 'turns') return { to: '/turns/$turnId', params: { turnId: id }, search: { project, span, finding } }
  if (page === 'issues') return { to: '/issues/$issueId', params: { issueId: id }, search: { project } }
  if (page === 'rules') return { to: '/rules/$ruleId', params: { ruleId: id }, search: { project } }
  if (page === 'replays') return { to: '/replays/$replayId', params: { replayId: id }, search: { project } }
  const choices = [...new URLSearchParams(query)].filter(([key]) => CHOICES.includes(key))
  const search: Search = { ...Object.fromEntries(choices), project }
  if (page === 'experiments') return { to: '/experiments/$experimentId', params: { experimentId: id }, search }
  if (page === 'datasets' || page === 'evaluators' || page === 'labelling' || page === 'prompts')
    return { to: `/${page}/$name`, params: { name: id }, search }
  // A session is looked for within the project, and may be of another than the chosen one.
  return { to: '/sessions/$sessionId', params: { sessionId: id }, search: { project: named, turn, span, finding } }
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text)
  } catch {
    return text
  }
}
