import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import type { Json } from '../../../api/types.ts'
import { ModelMark } from '../../findings/ModelMark.tsx'
import { excerpt } from '../../ui/format.ts'
import type { IdLink } from './links.ts'
import { asText, type ColumnKind } from './values.ts'

const PREVIEW_LENGTH = 160
const PREVIEW_LINKS = 4

/** The one line that stands for a value in the table. */
export function previewOf(value: Json, kind: ColumnKind | undefined): string {
  if (value === null) return 'NULL'
  if (kind === 'time') return String(value).replace('T', ' ').replace('Z', '')
  return excerpt(asText(Array.isArray(value) ? value.slice(0, PREVIEW_LENGTH) : value), PREVIEW_LENGTH)
}

interface CellProps {
  value: Json
  kind: ColumnKind | undefined
  links: IdLink[]
}

export function Cell({ value, kind, links }: CellProps): ReactNode {
  if (value === null) return <Absent>NULL</Absent>
  if (value === '') return <Absent>empty</Absent>
  if (links.length === 0) return previewOf(value, kind) || <Absent>blank</Absent>
  return (
    <>
      {links.length > PREVIEW_LINKS && <Absent>{links.length} ids</Absent>}
      <IdLinks links={links.slice(0, PREVIEW_LINKS)} tabIndex={-1} />
    </>
  )
}

/** Words of ours in a value's place, set apart from text that reads the same. */
export function Absent({ children }: { children: ReactNode }): ReactNode {
  return <i className="result-absent">{children}</i>
}

export function IdLinks({ links, tabIndex }: { links: IdLink[]; tabIndex?: number }): ReactNode {
  return [...links.entries()].map(([place, { id, to, byModel }]) => (
    <Link key={place} {...to} className="link result-link" tabIndex={tabIndex}>
      {byModel && <ModelMark compact />}
      {excerpt(id, PREVIEW_LENGTH)}
    </Link>
  ))
}
