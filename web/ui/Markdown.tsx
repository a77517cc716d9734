import './markdown.css'
import { memo, type ReactNode } from 'react'
import ReactMarkdown, { type Components } from 'react-markdown'
import remarkGfm from 'remark-gfm'

const PLUGINS = [[remarkGfm, { singleTilde: false }]] satisfies [typeof remarkGfm, object][]

/** Nobody vouches for the text, so a link or an image shows as its words and its address, and HTML as it was written. */
const INERT: Components = {
  a: ({ children, href }) => (
    <>
      {children}
      {href && !href.endsWith(String(children)) && <span className="muted"> ({href})</span>}
    </>
  ),
  img: ({ alt, src }) => <span className="muted">[image: {[alt, src].filter(Boolean).join(', ')}]</span>,
  input: ({ checked }) => (checked ? '[x]' : '[ ]'),
  // The page has its own outline of headings.
  ...Object.fromEntries(['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((tag) => [tag, Heading])),
}

function Heading({ children }: { children?: ReactNode }): ReactNode {
  return (
    <p>
      <strong>{children}</strong>
    </p>
  )
}

interface MarkdownProps {
  text: string
  /** For text whose links may be followed. */
  link?: Components['a']
}

export const Markdown = memo(function Markdown({ text, link }: MarkdownProps): ReactNode {
  return (
    <div className="markdown" dir="auto">
      <ReactMarkdown remarkPlugins={PLUGINS} components={link ? { ...INERT, a: link } : INERT}>
        {text}
      </ReactMarkdown>
    </div>
  )
})
