import type { ReactNode } from 'react'
import type { Components } from 'react-markdown'
import { AnswerLink } from '../chat/AnswerLink.tsx'
import { Markdown } from '../ui/Markdown.tsx'

const OWN_LINKS: Components = { a: AnswerLink }

/** A model's Markdown, whose links lead only to our own pages. */
export function ModelText({ text }: { text: string }): ReactNode {
  return <Markdown text={text} components={OWN_LINKS} />
}
