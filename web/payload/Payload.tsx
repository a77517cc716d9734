import './payload.css'
import { type ReactNode, use, useMemo, useState } from 'react'
import { CopyButton } from '../ui/CopyButton.tsx'
import { formatCount } from '../ui/format.ts'
import { Segmented } from '../ui/Segmented.tsx'
import { SoughtContext } from './Highlighted.tsx'
import { JsonTree } from './JsonTree.tsx'
import { parseDocument } from './json.ts'
import { TextBlocks } from './TextBlocks.tsx'

interface PayloadProps {
  label: string
  /** Shown instead of the label. */
  heading?: ReactNode
  text: string | null
  prose?: boolean
  /** Only the heading shows. */
  folded?: boolean
}

const FORMS = [
  { value: 'tree', label: 'Tree' },
  { value: 'text', label: 'Text' },
] as const
const LONG = 2000

/** Content from a trace, which is never markup: JSON as a tree, and anything as its text. */
export function Payload({
  label,
  heading = label,
  text: given,
  prose = false,
  folded = false,
}: PayloadProps): ReactNode {
  const text = folded ? '' : given
  const sought = use(SoughtContext)
  const document = useMemo(() => (text ? parseDocument(text) : undefined), [text])
  const hasTree = useMemo(() => document !== undefined && Object.keys(document).length > 0, [document])
  // A match in a large tree would lie in some closed branch.
  const hidesMatch = useMemo(() => Boolean(text && text.length > LONG && sought?.test(text)), [text, sought])
  const [chosen, choose] = useState<'tree' | 'text'>()
  const form = chosen ?? (hidesMatch ? 'text' : 'tree')
  return (
    <div className="payload">
      <header>
        <h3>{heading}</h3>
        {text && text.length > LONG && <span className="muted">{formatCount(text.length, 'character')}</span>}
        {hasTree && <Segmented label={`Form of ${label}`} choices={FORMS} value={form} onChange={choose} />}
        {text && <CopyButton text={text} label={`Copy ${label}`} />}
      </header>
      {!text && !folded && <p className="muted">{text === null ? 'Not recorded' : 'Empty'}</p>}
      {text &&
        (document && hasTree && form === 'tree' ? (
          <JsonTree value={document} label={label} />
        ) : (
          <TextBlocks text={text} label={label} prose={prose && !document} />
        ))}
    </div>
  )
}
