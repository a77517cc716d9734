import { Plus, Search, Sparkles } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import { CASES_PER_PAGE, type CasePage, type Dataset, useCases, useRemoveCases } from '../data/datasets.ts'
import { useCommand } from '../keys/commands.ts'
import { Button } from '../ui/Button.tsx'
import { formatCount } from '../ui/format.ts'
import { Pager } from '../ui/Pager.tsx'
import { EmptyState, Failure, Loaded } from '../ui/states.tsx'
import { useTyping } from '../ui/typing.ts'
import { CaseDialog } from './CaseDialog.tsx'
import { CaseTable, type Selection } from './CaseTable.tsx'
import { ExpectationsDialog } from './Expectations.tsx'
import { DatasetLink } from './links.tsx'
import { useDatasetSearch, useShow } from './search.ts'
import { VariationsDialog } from './VariationsDialog.tsx'

interface CasesProps {
  dataset: Dataset
  version: number
  /** The beginning of the toolbar. */
  children: ReactNode
}

export function Cases({ dataset, version, children }: CasesProps): ReactNode {
  const { name } = dataset
  const { q, page = 1 } = useDatasetSearch()
  const query = useCases(name, version, q, page)
  const [ticked, setTicked] = useState<string[]>([])
  const [dialog, setDialog] = useState<'write' | 'vary' | 'expect'>()
  const close = (): void => setDialog(undefined)
  const remove = useRemoveCases(name, () => setTicked([]))
  const isLatest = version === dataset.version
  const listed = query.data?.cases ?? []
  // Nothing is done to a case that is out of sight.
  const selected = isLatest ? listed.filter(({ id }) => ticked.includes(id)) : []
  const ids = selected.map(({ id }) => id)
  const real = selected.filter(({ synthetic }) => !synthetic).map(({ id }) => id)
  const canVary = isLatest && (ids.length > 0 ? real.length > 0 : dataset.cases > dataset.synthetic)
  useCommand({ label: 'Write a case…', forAdmins: true, keys: 'n', enabled: isLatest, run: () => setDialog('write') })
  useCommand({ label: 'Write variations…', forAdmins: true, keys: 'v', enabled: canVary, run: () => setDialog('vary') })

  return (
    <>
      <div className="actions">
        {children}
        <SearchBox />
        {ids.length > 0 && (
          <>
            <span className="muted">{formatCount(ids.length)} selected</span>
            {ids.length < listed.length && (
              <Button variant="quiet" onClick={() => setTicked(listed.map(({ id }) => id))}>
                Select these {listed.length}
              </Button>
            )}
            <Button variant="quiet" onClick={() => setTicked([])}>
              Clear
            </Button>
            <Button forAdmins onClick={() => setDialog('expect')}>
              Set expectations
            </Button>
            <Button forAdmins variant="danger" disabled={remove.isPending} onClick={() => remove.mutate(ids)}>
              Remove
            </Button>
          </>
        )}
        {canVary && (
          <Button forAdmins title="Have a model write synthetic cases (V)" onClick={() => setDialog('vary')}>
            <Sparkles size={14} />
            Write variations
          </Button>
        )}
        {isLatest && ids.length === 0 && (
          <Button forAdmins title="Write a case (N)" onClick={() => setDialog('write')}>
            <Plus size={14} />
            Write a case
          </Button>
        )}
      </div>
      <Failure error={remove.error} />
      <Loaded query={query}>
        {(found) => <Found {...found} selection={isLatest ? { ids, onChange: setTicked } : undefined} />}
      </Loaded>
      {dialog === 'write' && <CaseDialog name={name} onClose={close} />}
      {dialog === 'expect' && <ExpectationsDialog name={name} ids={ids} onClose={close} />}
      {dialog === 'vary' && (
        <VariationsDialog dataset={dataset} ids={ids.length > 0 ? real : undefined} onStarted={close} onClose={close} />
      )}
    </>
  )
}

function SearchBox(): ReactNode {
  const { q = '' } = useDatasetSearch()
  const show = useShow()
  const input = useRef<HTMLInputElement>(null)
  const typing = useTyping(q, (text) => show({ q: text || undefined, page: undefined }, true))
  useCommand({ label: 'Search the cases', keys: '/', run: () => input.current?.select() })
  return (
    <search className="dataset-search">
      <Search size={14} />
      <input {...typing} ref={input} type="search" aria-label="Search the cases" placeholder="Search" dir="auto" />
    </search>
  )
}

function Found({ cases, total, selection }: CasePage & { selection: Selection | undefined }): ReactNode {
  const { q, page = 1 } = useDatasetSearch()
  const show = useShow()
  if (total === 0) {
    return q ? (
      <EmptyState title="No case has all those words">
        <p>The search reads ids, inputs and expectations.</p>
      </EmptyState>
    ) : (
      <EmptyState title="No cases">
        <p>
          Press <strong>Add to dataset</strong> on an issue, a session or a turn. Or import a file, or write a case.
        </p>
      </EmptyState>
    )
  }
  const pages = Math.ceil(total / CASES_PER_PAGE)
  if (cases.length === 0) {
    return (
      <EmptyState title="There are no more cases">
        <DatasetLink show={{ page: pages }}>Go to the last page</DatasetLink>
      </EmptyState>
    )
  }
  return (
    <>
      <CaseTable cases={cases} selection={selection} />
      <Pager
        label="Pages of cases"
        preceding={(page - 1) * CASES_PER_PAGE}
        shown={cases.length}
        total={total}
        onPrevious={page > 1 ? () => show({ page: page - 1 }) : undefined}
        onNext={page < pages ? () => show({ page: page + 1 }) : undefined}
      />
    </>
  )
}
