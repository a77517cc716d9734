import type { ReactNode } from 'react'
import type { Json } from '../../../api/types.ts'
import { CopyButton } from '../../ui/CopyButton.tsx'
import { Dialog } from '../../ui/Dialog.tsx'
import { formatCount } from '../../ui/format.ts'
import { indentJson } from '../../ui/json.ts'
import { Absent, IdLinks } from './Cell.tsx'
import type { IdLink } from './links.ts'
import { asText } from './values.ts'

interface CellDialogProps {
  title: string
  value: Json
  links: IdLink[]
  onClose(): void
}

/** Up to the end of a line where there is one. The browser lays out only the blocks that are in view. */
const BLOCK = /[\s\S]{1,10000}(?:\n|$)|[\s\S]{1,10000}/gu

export function CellDialog({ title, value, links, onClose }: CellDialogProps): ReactNode {
  const text = value === null ? '' : asText(value)
  const blocks = [...indentJson(text).matchAll(BLOCK)].map(({ 0: block, index }) => <pre key={index}>{block}</pre>)
  return (
    <Dialog title={title} onClose={onClose} className="cell-dialog">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <section className="cell-text mono" aria-label="Value" tabIndex={0}>
        {text === '' && <Absent>{value === null ? 'NULL' : 'empty'}</Absent>}
        {links.length > 0 ? <IdLinks links={links} /> : blocks}
      </section>
      {text !== '' && (
        <div className="actions">
          <CopyButton text={text}>Copy</CopyButton>
          <span className="muted">{formatCount(text.length, 'character')}</span>
        </div>
      )}
    </Dialog>
  )
}
