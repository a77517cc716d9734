import { RotateCw } from 'lucide-react'
import { type ReactNode, useMemo } from 'react'
import type { Report } from '../../api/types.ts'
import { useRunAgain } from '../data/reports.ts'
import { SqlBlock } from '../drafts/SqlBlock.tsx'
import { ResultTable } from '../sql/result/ResultTable.tsx'
import { Button } from '../ui/Button.tsx'
import { formatCount } from '../ui/format.ts'
import { Failure } from '../ui/states.tsx'

type Filed = Report['evidence']['queries'][number]

/** Today's rows come under those that were filed, so that the two can be compared. */
export function QueryEvidence({ filed }: { filed: Filed }): ReactNode {
  const { sql, shows, columns, rows, rowCount } = filed
  const again = useRunAgain(sql)
  const result = useMemo(() => ({ columns, rows, truncated: false }), [columns, rows])
  const part = rows.length < rowCount ? `the first ${formatCount(rows.length)} of ` : ''
  const now = again.data
  return (
    <li className="report-query">
      <p dir="auto">{shows}</p>
      <SqlBlock sql={sql} />
      <figure>
        <figcaption>As filed: {part + formatCount(rowCount, 'row')}</figcaption>
        {rows.length > 0 && <ResultTable result={result} />}
      </figure>
      <div aria-live="polite">
        {now && (
          <figure>
            <figcaption>
              Now: {now.truncated && 'the first '}
              {formatCount(now.rows.length, 'row')}
            </figcaption>
            {now.rows.length > 0 && <ResultTable result={now} />}
          </figure>
        )}
      </div>
      <Failure error={again.error} />
      <div className="actions">
        <Button aria-disabled={again.isPending} onClick={() => again.isPending || again.mutate()}>
          <RotateCw size={14} />
          Run again
        </Button>
      </div>
    </li>
  )
}
