import { type ReactNode, useState } from 'react'
import { type Dataset, type Differences, useDifferences, useRestore, useVersions } from '../data/datasets.ts'
import { Badge } from '../ui/Badge.tsx'
import { Button } from '../ui/Button.tsx'
import { Fold } from '../ui/Fold.tsx'
import { formatCount } from '../ui/format.ts'
import { Pager } from '../ui/Pager.tsx'
import { EmptyState, Failure, Loaded } from '../ui/states.tsx'
import { Time } from '../ui/Time.tsx'
import { DatasetLink } from './links.tsx'
import { useDatasetSearch, useShow } from './search.ts'
import { describeChange, describeExpects } from './words.ts'

const PER_PAGE = 30
const [FEW, MOST] = [20, 1000]

export function Versions({ dataset: { name, version: latest } }: { dataset: Dataset }): ReactNode {
  const pages = Math.ceil(latest / PER_PAGE)
  const page = Math.min(useDatasetSearch().page ?? 1, pages)
  const show = useShow()
  const query = useVersions(name)
  const restore = useRestore(name)
  if (latest === 0) {
    return (
      <EmptyState title="No versions yet">
        <p>Each change to the cases makes one.</p>
      </EmptyState>
    )
  }
  const preceding = (page - 1) * PER_PAGE
  return (
    <Loaded query={query}>
      {({ versions }) => (
        <>
          <Failure error={restore.error} />
          <ol className="card dataset-versions" aria-label="Versions">
            {versions.slice(preceding, preceding + PER_PAGE).map(({ version, at, note, cases, ...counts }) => (
              <li key={version}>
                <div className="row-main">
                  <span>
                    <strong>Version {version}</strong> <bdi>{note}</bdi>
                  </span>
                  <Fold summary={<span className="muted">{describeChange(counts)}</span>}>
                    <Changes name={name} version={version} />
                  </Fold>
                </div>
                <div className="actions">
                  <span className="muted">
                    <Time ms={at} />
                  </span>
                  <DatasetLink
                    show={{ view: undefined, page: undefined, version: version < latest ? version : undefined }}
                  >
                    {formatCount(cases, 'case')}
                  </DatasetLink>
                  <Button
                    forAdmins
                    aria-label={`Restore version ${version}`}
                    disabled={version >= latest || restore.isPending}
                    onClick={() => restore.mutate(version)}
                  >
                    Restore
                  </Button>
                </div>
              </li>
            ))}
          </ol>
          <Pager
            label="Pages of versions"
            preceding={preceding}
            shown={Math.min(PER_PAGE, versions.length - preceding)}
            total={versions.length}
            onPrevious={page > 1 ? () => show({ page: page - 1 }) : undefined}
            onNext={page < pages ? () => show({ page: page + 1 }) : undefined}
          />
        </>
      )}
    </Loaded>
  )
}

function Changes({ name, version }: { name: string; version: number }): ReactNode {
  const [limit, setLimit] = useState(FEW)
  return (
    <Loaded query={useDifferences(name, version, limit)}>
      {({ differences, total }) => (
        <ul className="dataset-changes">
          {differences.map((difference) => (
            <Change key={difference.id} difference={difference} version={version} />
          ))}
          {total > differences.length && (
            <li className="muted">
              And {formatCount(total - differences.length)} more.
              {limit < MOST && (
                <button type="button" className="link" onClick={() => setLimit(MOST)}>
                  Show more
                </button>
              )}
            </li>
          )}
        </ul>
      )}
    </Loaded>
  )
}

function Change({
  difference,
  version,
}: {
  difference: Differences['differences'][number]
  version: number
}): ReactNode {
  const { id, before, after, parts } = difference
  const others = parts.filter((part) => part !== 'input' && part !== 'expect')
  return (
    <li>
      {before && after ? (
        <Badge tone="medium">changed</Badge>
      ) : (
        <Badge tone={after ? 'good' : 'high'}>{after ? 'added' : 'removed'}</Badge>
      )}
      <div className="row-main">
        <DatasetLink show={{ case: id, version: after ? version : version - 1 }}>
          <bdi>{(after ?? before)?.input || id}</bdi>
        </DatasetLink>
        {before && after && (
          <div className="muted">
            {parts.includes('input') && <p>Its input was: {before.input}</p>}
            {parts.includes('expect') && (
              <>
                <p>Expected before: {describeExpects(before.expects)}</p>
                <p>Expected after: {describeExpects(after.expects)}</p>
              </>
            )}
            {others.length > 0 && <p>Differs in: {others.join(', ')}</p>}
          </div>
        )}
      </div>
    </li>
  )
}
