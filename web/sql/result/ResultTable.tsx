// biome-ignore-all lint/a11y/useSemanticElements: a table cannot leave out the rows and columns that are off screen
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid keeps the focus, and names its active cell
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the grid handles the keys for all its cells
import './table.css'
import { useNavigate, useRouter } from '@tanstack/react-router'
import { defaultRangeExtractor, type Range, useVirtualizer } from '@tanstack/react-virtual'
import { type KeyboardEvent, type ReactNode, useEffect, useId, useMemo, useRef, useState } from 'react'
import type { SqlResult } from '../../../api/types.ts'
import { formatCount } from '../../ui/format.ts'
import { Cell } from './Cell.tsx'
import { CellDialog } from './CellDialog.tsx'
import { moved, NUMBER_WIDTH, type Place, ROW_HEIGHT, widthsOf } from './grid.ts'
import { linksOf } from './links.ts'
import { useModelKinds } from './model-kinds.ts'
import { kindsOf } from './values.ts'

/** Only what is in view is rendered. Give it a new `key` with each result. `--result-height` bounds its height. */
export function ResultTable({ result }: { result: SqlResult }): ReactNode {
  const { columns, rows } = result
  const kinds = useMemo(() => kindsOf(result), [result])
  const widths = useMemo(() => widthsOf(result, kinds), [result, kinds])
  const modelKinds = useModelKinds(columns)
  const [active, setActive] = useState<Place>({ row: 0, column: 0 })
  const [isOpen, setOpen] = useState(false)
  const scroller = useRef<HTMLDivElement>(null)
  const activeId = useId()
  const navigate = useNavigate()
  const router = useRouter()
  // In the assistant's panel, the table outlives a link that is followed from its dialog.
  useEffect(() => router.subscribe('onBeforeNavigate', () => setOpen(false)), [router])

  const down = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    rangeExtractor: including(active.row),
    paddingStart: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
    overscan: 8,
  })
  const across = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => widths[index] ?? 0,
    rangeExtractor: including(active.column),
    paddingStart: NUMBER_WIDTH,
    scrollPaddingStart: NUMBER_WIDTH,
    overscan: 3,
  })

  const activeRow = rows[active.row] ?? []
  const activeLinks = linksOf(columns, activeRow, active.column, modelKinds)
  function onKeyDown(event: KeyboardEvent): void {
    if (event.altKey || rows.length === 0) return
    const hasMod = event.ctrlKey || event.metaKey
    const next = moved(active, { row: rows.length - 1, column: columns.length - 1 }, event.key, hasMod)
    if (next) {
      setActive(next)
      down.scrollToIndex(next.row)
      across.scrollToIndex(next.column)
    } else if (hasMod || (event.key !== 'Enter' && event.key !== ' ')) return
    else if (event.key === 'Enter' && activeLinks.length === 1 && activeLinks[0]) navigate(activeLinks[0].to)
    else setOpen(true)
    event.preventDefault()
  }

  return (
    <>
      <div
        ref={scroller}
        className="result-table mono"
        role="grid"
        tabIndex={0}
        aria-label="Result"
        aria-rowcount={rows.length + 1}
        aria-colcount={columns.length}
        aria-activedescendant={rows.length > 0 ? activeId : undefined}
        onKeyDown={onKeyDown}
      >
        <div role="rowgroup" style={{ width: across.getTotalSize(), height: down.getTotalSize() }}>
          <div role="row" className="result-head" aria-rowindex={1} style={{ height: ROW_HEIGHT }}>
            <span className="result-number" aria-hidden="true" style={{ width: NUMBER_WIDTH }} />
            {across.getVirtualItems().map(({ index, start, size }) => (
              <div
                key={index}
                role="columnheader"
                aria-colindex={index + 1}
                title={columns[index]}
                data-type={kinds[index]}
                style={{ left: start, width: size }}
              >
                {columns[index]}
              </div>
            ))}
          </div>
          {down.getVirtualItems().map(({ index: row, start: top }) => (
            <div key={row} role="row" aria-rowindex={row + 2} style={{ top, height: ROW_HEIGHT }}>
              <span className="result-number" aria-hidden="true" style={{ width: NUMBER_WIDTH }}>
                {row + 1}
              </span>
              {across.getVirtualItems().map(({ index: column, start, size }) => {
                const isActive = row === active.row && column === active.column
                const values = rows[row] ?? []
                return (
                  <div
                    key={column}
                    id={isActive ? activeId : undefined}
                    role="gridcell"
                    aria-colindex={column + 1}
                    aria-selected={isActive}
                    data-type={kinds[column]}
                    style={{ left: start, width: size }}
                    onClick={({ target }) => {
                      setActive({ row, column })
                      // Neither a link nor a drag that selects text is a wish to open the cell.
                      setOpen(!(target instanceof HTMLAnchorElement) && getSelection()?.type !== 'Range')
                    }}
                  >
                    <Cell
                      value={values[column] ?? null}
                      kind={kinds[column]}
                      links={linksOf(columns, values, column, modelKinds)}
                    />
                  </div>
                )
              })}
            </div>
          ))}
        </div>
      </div>
      {isOpen && (
        <CellDialog
          title={`${columns[active.column]}, row ${formatCount(active.row + 1)}`}
          value={activeRow[active.column] ?? null}
          links={activeLinks}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  )
}

/** The active cell stays in the page when scrolled away, for screen readers to name. */
function including(index: number): (range: Range) => number[] {
  return (range) => [...new Set([...defaultRangeExtractor(range), index])].sort((a, b) => a - b)
}
