import type { ReactNode } from 'react'
import type { Json } from '../../../api/types.ts'
import { Payload } from '../../payload/Payload.tsx'
import { Dialog } from '../../ui/Dialog.tsx'
import { Absent, IdLinks } from './Cell.tsx'
import type { IdLink } from './links.ts'
import { asText } from './values.ts'

interface CellDialogProps {
  title: string
  value: Json
  links: IdLink[]
  onClose(): void
}

export function CellDialog({ title, value, links, onClose }: CellDialogProps): ReactNode {
  return (
    <Dialog title={title} onClose={onClose} className="cell-dialog">
      {value === null && <Absent>NULL</Absent>}
      {value !== null &&
        (links.length > 0 ? <IdLinks links={links} /> : <Payload label="Value" text={asText(value)} />)}
    </Dialog>
  )
}
