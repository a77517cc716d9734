import './add-to-dataset.css'
import { Link } from '@tanstack/react-router'
import { ChevronDown, Database, Plus, X } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import { type Added, type Dataset, type Source, useAddCases, useCollect, useDatasetList } from '../data/datasets.ts'
import { nameFrom } from '../datasets/name.ts'
import { useCommand } from '../keys/commands.ts'
import { usePageSearch } from '../search.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { formatCount } from '../ui/format.ts'
import { Menu } from '../ui/Menu.tsx'
import { Popover } from '../ui/Popover.tsx'
import { Switch } from '../ui/Switch.tsx'
import { Failure } from '../ui/states.tsx'
import { useStored } from '../ui/stored.ts'

const FIRST_NAME = 'regressions'
const isText = (value: string): boolean => typeof value === 'string'

/** One click adds to the dataset that this browser used last. The arrow beside it chooses another. */
export function AddToDataset({ source }: { source: Source }): ReactNode {
  const { data, isPending } = useDatasetList()
  const datasets = data?.datasets ?? []
  const [last, setLast] = useStored('dataset', isText)
  const usual = datasets.find(({ name }) => name === last)?.name ?? FIRST_NAME
  const add = useAddCases(source)
  const arrow = useRef<HTMLButtonElement>(null)
  function addTo(name: string): void {
    if (!isPending && !add.isPending) add.mutate(name, { onSuccess: () => setLast(name) })
  }
  useCommand({ label: `Add to the dataset ${usual}`, keys: 'd', enabled: !isPending, run: () => addTo(usual) })
  useCommand({ label: 'Add to another dataset…', keys: 'shift+d', run: () => arrow.current?.click() })

  return (
    <div className="add-to-dataset">
      <Button
        title="Keep as test cases (D)"
        disabled={isPending}
        aria-busy={add.isPending}
        onClick={() => addTo(usual)}
      >
        <Database size={14} />
        Add to dataset <span className="muted truncate">{!isPending && usual}</span>
      </Button>
      <Popover
        ref={arrow}
        label="Choose a dataset"
        trigger={
          <>
            <ChevronDown size={14} />
            <span className="visually-hidden">Choose a dataset</span>
          </>
        }
      >
        {(close) => (
          <Chooser
            datasets={datasets}
            onChoose={(name) => {
              close()
              addTo(name)
            }}
          />
        )}
      </Popover>
      {(add.data || add.error) && (
        <div className="card add-outcome">
          <div>
            <Failure error={add.error} />
            {add.data && <Outcome added={add.data} />}
            {add.data && source.issueId && (
              <KeepCollecting dataset={datasets.find(({ name }) => name === add.data.name)} issueId={source.issueId} />
            )}
          </div>
          <IconButton icon={X} label="Dismiss" onClick={add.reset} />
        </div>
      )}
    </div>
  )
}

function Chooser({ datasets, onChoose }: { datasets: Dataset[]; onChoose(name: string): void }): ReactNode {
  const [typed, setTyped] = useState('')
  const wanted = nameFrom(typed)
  const items = datasets
    .filter(({ name }) => name.includes(wanted))
    .sort((a, b) => Number(b.name === wanted) - Number(a.name === wanted))
    .map(({ name, cases }) => ({
      key: name,
      label: name,
      detail: formatCount(cases, 'case'),
      run: () => onChoose(name),
    }))
  const fresh = { key: wanted, label: wanted, icon: <Plus size={14} />, detail: 'new', run: () => onChoose(wanted) }
  return (
    <Menu
      prompt="Find or name a dataset"
      typed={typed}
      onType={setTyped}
      items={wanted && items[0]?.key !== wanted ? [...items, fresh] : items}
      note={!wanted && 'Type a name in letters and digits to make a new one.'}
    />
  )
}

function Outcome({ added: { name, added, changed, ids, skipped } }: { added: Added }): ReactNode {
  const { project } = usePageSearch()
  const had = ids.length - added
  const search = { project, case: ids.length === 1 ? ids[0] : undefined }
  return (
    <p role="status">
      {added > 0 ? `Added ${formatCount(added, 'case')} to ` : 'No new case for '}
      <Link to="/datasets/$name" params={{ name }} search={search} className="link">
        {name}
      </Link>
      {had > 0 && `, which had ${formatCount(had, 'case')} from here already`}.
      {changed > 0 && ` This issue's check was added to ${formatCount(changed, 'case')}.`}
      {skipped[0] && ` Skipped ${formatCount(skipped.length, 'turn')}: ${skipped[0].reason}.`}
    </p>
  )
}

function KeepCollecting({ dataset, issueId }: { dataset: Dataset | undefined; issueId: string }): ReactNode {
  const collect = useCollect(dataset?.name ?? '', issueId)
  if (!dataset) return null
  return (
    <>
      <Switch
        checked={dataset.collecting.some((one) => one.issueId === issueId)}
        onChange={(isOn) => collect.mutate(isOn ? {} : null)}
      >
        Keep collecting its new turns
      </Switch>
      <Failure error={collect.error} />
    </>
  )
}
