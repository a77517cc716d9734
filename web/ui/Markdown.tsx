import './markdown.css'
import { memo, type ReactNode } from 'react'
import ReactMarkdown, { type Components, type Options } from 'react-markdown'
import remarkGfm from 'remark-gfm'

const PLUGINS = [[remarkGfm, { singleTilde: false }]] satisfies [typeof remarkGfm, object][]

/** Nobody vouches for the text, so a link or an image shows as its words and its address, and HTML as it was written. */
const INERT: Components = {
  a: InertLink,
  img: ({ alt, src }) => <span className="muted">[image: {[alt, src].filter(Boolean).join(', ')}]</span>,
  input: ({ checked }) => (checked ? '[x]' : '[ ]'),
  // The page has its own outline of headings.
  ...Object.fromEntries(['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((tag) => [tag, Heading])),
}

export function InertLink({ children, href }: { children?: ReactNode; href?: string | undefined }): ReactNode {
  return (
    <>
      {children}
      {href && !href.endsWith(String(children)) && <span className="muted"> ({href})</span>}
    </>
  )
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
  /** For text in which something may be followed or pressed. */
  components?: Components
  rehypePlugins?: Options['rehypePlugins']
}

export const Markdown = memo(function Markdown({ text, components, rehypePlugins }: MarkdownProps): ReactNode {
  return (
    <div className="markdown" dir="auto">
      <ReactMarkdown remarkPlugins={PLUGINS} rehypePlugins={rehypePlugins} components={{ ...INERT, ...components }}>
        {text}
      </ReactMarkdown>
    </div>
  )
})
