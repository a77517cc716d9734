import { type ReactNode, useState } from 'react'
import { Button } from '../ui/Button.tsx'
import { excerpt } from '../ui/format.ts'
import { Segmented } from '../ui/Segmented.tsx'
import type { Example } from './examples.ts'
import { QueryList } from './QueryList.tsx'
import { SchemaBrowser } from './SchemaBrowser.tsx'

interface LibraryProps {
  examples: Example[]
  recent: { queries: string[]; clear(): void }
  onInsert(name: string): void
  onRun(query: Example): void
}

const SHELVES = ['Schema', 'Examples', 'Recent'].map((label) => ({ value: label, label }))

export function Library({ examples, recent, onInsert, onRun }: LibraryProps): ReactNode {
  const [shelf, setShelf] = useState('Schema')
  const queries = recent.queries.map((sql) => ({ sql, title: excerpt(sql, 110) }))
  return (
    <aside className="card sql-library" aria-label="Schema and queries">
      <header>
        <Segmented label="Show" choices={SHELVES} value={shelf} onChange={setShelf} />
      </header>
      <div>
        {shelf === 'Schema' && <SchemaBrowser onPick={onInsert} />}
        {shelf === 'Examples' && <QueryList label="Examples" queries={examples} onPick={onRun} />}
        {shelf === 'Recent' && (
          <>
            <QueryList label="Recent queries" queries={queries} code onPick={onRun} />
            <footer>
              <p className="muted">The queries that you run are kept in this browser.</p>
              {queries.length > 0 && <Button onClick={recent.clear}>Clear</Button>}
            </footer>
          </>
        )}
      </div>
    </aside>
  )
}
